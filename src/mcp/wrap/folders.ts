// Proposes the folder grants of an entry, from the paths among its arguments and variables.
import { basename, dirname, extname, isAbsolute, resolve } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { entryAt, isWithin, realHome, realPath } from '../../base/host/paths.js';
import { isSystem } from '../../confine/programs.js';
import { kindByName } from '../../sandbox/secret-files.js';
import { type Level, absolute } from '../request/grants.js';
import { SCRIPT } from '../runtime/command.js';
import { moduleIn, projectLoadedBy } from './own-code.js';
import { expand, hasVariable } from './variables.js';

/** Files that a server keeps its data in. Saving one takes a temporary file or a journal beside it. */
const DATA_FILE = /\.(db|sqlite3?|duckdb|jsonl|log)$/i;
const DATA_NAME = /memory|data|db|store|storage|state|cache|out|log/i;
const PATH_NAME = /dir|path|folder|repo|root|workspace|vault|file|home/i;
const CODE_PATH = /^(PYTHON|NODE_|CLASS)PATH$/;

/** A value of an entry, and the option or variable that it is the value of. */
export interface Value {
  text: string;
  name: string;
}

export class FolderProposal {
  /** Each path as the entry spells it, with the client's variables. */
  readonly #grants: { level: Level; text: string; path: string; isByName?: boolean }[] = [];
  readonly notes: string[] = [];
  usesCwd = false;

  /** `level` is for folders, and `takesFolders` says that any argument may be one. */
  constructor(
    readonly place: { workspace?: string; cwd?: string },
    readonly level: Level,
    readonly takesFolders: boolean,
  ) {}

  get isEmpty(): boolean {
    return this.#grants.length === 0;
  }

  /** A grant that a wider one covers is left out. */
  get flags(): string[] {
    const isCovered = (inner: { level: Level; path: string }): boolean =>
      this.#grants.some(
        (outer) =>
          outer.path !== inner.path &&
          isWithin(inner.path, outer.path) &&
          (inner.level === 'read' || outer.level !== 'read'),
      );
    const lines = this.#grants
      .filter((grant) => grant.isByName || !isCovered(grant))
      .map(({ level, text }) => `--${level} ${text}`);
    return [...new Set(lines)].flatMap((line) => line.split(/ (.*)/s, 2));
  }

  consider({ text, name }: Value): void {
    const paths = text.split(/(?:[:;]|, ?)(?=\/|~\/|\$\{)/);
    if (paths.length > 1 && paths.every((path) => /^(\/|~\/|\$\{)/.test(path)) && !entryAt(text))
      return paths.forEach((path) => this.consider({ text: path, name }));
    const value = expand(text, this.place.workspace);
    const isNamedAsPath = this.takesFolders || PATH_NAME.test(name);
    if (hasVariable(value)) {
      if (isNamedAsPath || PATH_NAME.test(value)) this.#grants.push({ level: this.level, text, path: value });
      return;
    }
    const isRelative = !isAbsolute(value) && !/^~(\/|$)/.test(value);
    const isPlainlyRelative = /^\.\.?(\/|$)/.test(value);
    if (value === '' || (isRelative && !isPlainlyRelative && !isNamedAsPath && !/\/|\.\w+$/.test(value)))
      return;
    const path = isRelative ? this.#fromCwd(value, isPlainlyRelative) : absolute(value);
    if (path === undefined) return;
    const real = realPath(path);
    const entry = real === undefined ? undefined : entryAt(real);
    const isData =
      DATA_FILE.test(path) || (extname(path) !== '' && DATA_NAME.test(name) && PATH_NAME.test(name));
    if (!entry && isRelative && !isPlainlyRelative && !isData) return;
    this.usesCwd ||= isRelative;
    const spelling = isRelative ? path : text;
    if (entry && CODE_PATH.test(name)) this.#grants.push({ level: 'read', text: spelling, path });
    else if (entry?.isDirectory()) this.#addFolder(spelling, path);
    else if (isData && entryAt(dirname(path)) && !isWithin(realHome(), dirname(path)))
      this.#addFolderOf(spelling, path);
    else if (entry && !isSystem(path))
      this.#grants.push({
        level: isData ? 'write' : 'read',
        text: spelling,
        path,
        isByName: Boolean(kindByName(basename(path))),
      });
    else if (!entry && (isData || isNamedAsPath))
      this.notes.push(`${path} does not exist, so it is not granted.`);
  }

  /** A variable that is named like a secret may hold the path of a key. Gives whether this one does. */
  considerKeyFile(path: string): boolean {
    const isFile = isAbsolute(path) && entryAt(realPath(path) ?? path)?.isFile() === true;
    if (isFile) this.#grants.push({ level: 'read', text: path, path, isByName: true });
    return isFile;
  }

  /** The program of a server that is already installed. */
  considerProgram(text: string): string {
    const value = expand(text, this.place.workspace);
    if (hasVariable(value)) throw new UsageError(`Only the client knows where ${text} is. Give its path.`);
    const isRelative = !/^[/~]/.test(value);
    const script = isRelative ? (this.#fromCwd(value, true) ?? value) : absolute(value);
    if (!realPath(script)) throw new UsageError(`${script} does not exist.`);
    this.usesCwd ||= isRelative;
    const project = projectLoadedBy(script);
    if (project) this.#grants.push({ level: 'read', text: project, path: project });
    return script;
  }

  /** What an interpreter loads. `mcp run` shows it a script by itself, but no folder and no other file. */
  considerLoaded(text: string): void {
    const path = this.considerProgram(text);
    if (!SCRIPT.test(realPath(path) ?? path))
      this.#grants.push({ level: 'read', text: path, path, isByName: true });
  }

  /** `python -m NAME` finds a module in its working folder. */
  considerModule(name: string): void {
    const { cwd } = this.place;
    const path = cwd && moduleIn(cwd, name.replace(/\..*/, ''));
    if (path) this.#grants.push({ level: 'read', text: path, path });
    this.usesCwd ||= Boolean(path);
  }

  #fromCwd(value: string, isNeeded: boolean): string | undefined {
    if (this.place.cwd !== undefined) return resolve(this.place.cwd, value);
    if (!isNeeded) return undefined;
    throw new UsageError(
      `The path "${value}" is relative, and the client may start it anywhere. Make it absolute.`,
    );
  }

  #addFolder(text: string, path: string): void {
    const holdsHome = isWithin(realHome(), realPath(path) ?? path);
    if (holdsHome && this.level !== 'read')
      this.notes.push(`${path} holds your shell's start-up files, so it is only granted for reading.`);
    this.#grants.push({ level: holdsHome ? 'read' : this.level, text, path });
  }

  #addFolderOf(text: string, path: string): void {
    const folder = text.endsWith(`/${basename(path)}`) ? dirname(text) : dirname(path);
    this.#grants.push({ level: this.level === 'read' ? 'read' : 'write', text: folder, path: dirname(path) });
  }
}
