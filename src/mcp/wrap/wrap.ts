// Plans what `mcp wrap` does to each entry of a client's file. Nothing is changed here.
import { existsSync } from 'node:fs';
import type { Edit } from 'jsonc-parser/lib/esm/main.js';
import { messageOf, unlessThrown } from '../../base/errors.js';
import { withoutUrlLogins } from '../../base/redaction.js';
import { findConsent } from '../consent/store.js';
import { type Checked, check } from '../prepare.js';
import type { Grant } from '../request/grants.js';
import type { ServerRequest } from '../request/request.js';
import { type ClientFile, type Entry, membersOf } from './client-file.js';
import {
  type CommandLine,
  SELF,
  type WrappedLine,
  commandLineOf,
  isConfined,
  wrappedLineOf,
  wrappedWords,
} from './command-line.js';
import { type Original, insertWords, originalOf, replaceWord, wrapEdits } from './edits.js';
import { launchOf } from './launcher.js';
import { originalKey } from './originals.js';
import { INSTALL_VARIABLE, propose, variablesOf } from './propose.js';
import { expand } from './variables.js';

export interface WrapOptions {
  /** What the user adds to the proposal. */
  grants: readonly Grant[];
  /** Reads the arguments of `mcp run`, as the client will have it do. */
  readRun(args: readonly string[]): ServerRequest;
}

interface Rewrite {
  edits: Edit[];
  /** The start of the command line before and after, without the server's own arguments. */
  before: string[];
  after: string[];
  serverArgs: string[];
  notes: string[];
  original?: [key: string, original: Original];
}

export type Step = { entry: Entry } & (
  | { kind: 'unconfined'; reason: string }
  | { kind: 'confined'; problem?: string }
  | ({ kind: 'change'; checked: Checked; installsItself: boolean } & Rewrite)
);

function wrapEntry(
  text: string,
  entry: Entry,
  { command, args }: CommandLine,
  grants: readonly Grant[],
): Rewrite {
  const launch = launchOf(command, args);
  const serverArgs = args.slice(launch.length);
  const { flags, notes } = propose(entry, launch, serverArgs, grants);
  const after = wrappedWords(
    entry.name,
    launch,
    flags,
    variablesOf(entry).map(({ name }) => name),
  );
  const original = originalOf(text, entry.node, launch.length);
  if (launch.length >= after.length) throw new Error('Its launcher has too many options.');
  return {
    ...{ before: [command, ...args.slice(0, launch.length)], after, serverArgs, notes },
    edits: wrapEdits(text, entry.node, original, after),
    original: [originalKey(entry.list, entry.name, launch.target), original],
  };
}

/** Adds grants to a wrapped entry, and mends the paths to Node and to this program if they have gone. */
function updateEntry(
  text: string,
  entry: Entry,
  line: CommandLine,
  { length }: WrappedLine,
  grants: readonly Grant[],
): Rewrite {
  const members = membersOf(entry.node);
  const nodes = [members.get('command'), ...(members.get('args')?.children ?? [])];
  const before = [line.command, ...line.args.slice(0, length)];
  const after = [...before];
  const edits: Edit[] = [];
  function setWord(index: number, word: string): void {
    if (nodes[index]) edits.push(replaceWord(nodes[index], word));
    after[index] = word;
  }
  for (const [index, path] of SELF.entries()) {
    if (before[index]?.startsWith('/') && !existsSync(before[index])) setWord(index, path);
  }
  const indexOf = (flag: string, value: string): number =>
    before.findIndex((word, at) => word === flag && before[at + 1] === value);
  const added: string[] = [];
  for (const { flag, value } of grants) {
    if (indexOf(`--${flag}`, value) >= 0) continue;
    // A variable that becomes a placeholder must no longer be passed as it is.
    const plain = flag === 'secret' ? indexOf('--env', value.replace(/@.*/, '')) : -1;
    if (plain >= 0) [`--${flag}`, value].forEach((word, offset) => setWord(plain + offset, word));
    else added.push(`--${flag}`, value);
  }
  if (added.length > 0 && nodes[length]) edits.push(insertWords(text, nodes[length], added));
  after.splice(-1, 0, ...added);
  return { edits, before, after, serverArgs: line.args.slice(length), notes: [] };
}

async function stepFor({ text }: ClientFile, entry: Entry, options: WrapOptions): Promise<Step> {
  const line = commandLineOf(entry);
  const wrapped = wrappedLineOf(line);
  if (!wrapped && isConfined(line)) return { entry, kind: 'confined' };
  const rewrite = wrapped
    ? updateEntry(text, entry, line, wrapped, options.grants)
    : wrapEntry(text, entry, line, options.grants);
  const runArgs = [...rewrite.after.slice(SELF.length + 2), ...rewrite.serverArgs];
  const request = options.readRun(runArgs.map((word) => expand(word, entry.workspace)));
  const checked = await check(request, { warn: (note) => rewrite.notes.push(note) });
  if (rewrite.edits.length === 0 && findConsent(checked.terms)) return { entry, kind: 'confined' };
  const installsItself = variablesOf(entry).some(({ name }) => INSTALL_VARIABLE.test(name));
  return { entry, kind: 'change', checked, installsItself, ...rewrite };
}

function leftAlone(entry: Entry, error: unknown): Step {
  const reason = withoutUrlLogins(messageOf(error));
  return unlessThrown(() => isConfined(commandLineOf(entry)))
    ? { entry, kind: 'confined', problem: reason }
    : { entry, kind: 'unconfined', reason };
}

export async function planWrap(
  file: ClientFile,
  entries: readonly Entry[],
  options: WrapOptions,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const entry of entries) {
    steps.push(await stepFor(file, entry, options).catch((error: unknown) => leftAlone(entry, error)));
  }
  return steps;
}
