// Git saves its settings by replacing `.git/config`, for `push -u` as for a setting that runs a program.
// So inside, that file is a link to a copy. After the run, the copy's harmless changes go into the real file.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../../base/host/files.js';
import { withoutUrlLogins } from '../../base/redaction.js';
import { someOf } from '../../base/text.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { withoutLogins } from '../../sandbox/secret-files.js';
import {
  type Settings,
  applyChanges,
  changesBetween,
  isHarmless,
  isRemoteUrl,
  settingsIn,
} from '../../sandbox/git/settings.js';

interface Places {
  gitFolder: string;
  /** The copy, in a folder that the sandbox can write to. */
  copy: string;
  /** A file that the sandbox cannot reach. Git would follow a link in the copy's place. */
  draft: string;
  /** All repositories that the run protects. */
  gitFolders: readonly string[];
}

const named = (keys: Iterable<string>): string => withoutUrlLogins(someOf([...keys]));

export class ConfigCopy {
  readonly file: string;
  /** The real file's text, as the copy last received it. */
  #text: string;
  #work = Promise.resolve();

  constructor(
    readonly places: Places,
    readonly warn: (message: string) => void,
  ) {
    this.file = join(places.gitFolder, 'config');
    this.#text = readSettings(this.file);
    writeFileSync(places.copy, withoutLogins(this.#text));
  }

  /** Splits what has changed between two texts. */
  async #compare(before: string, after: string): Promise<Record<'harmless' | 'risky', Settings>> {
    const sorted = { harmless: new Map<string, string[]>(), risky: new Map<string, string[]>() };
    if (before === after) return sorted;
    const [old, settings] = await Promise.all([settingsIn(before), settingsIn(after)]);
    // A file that was overwritten by mistake must not take the user's remotes with it.
    if (!old || !settings?.has('core.repositoryformatversion')) return sorted;
    const { gitFolder, gitFolders } = this.places;
    const surroundings = { settings, old, gitFolder, gitFolders };
    for (const [key, values] of changesBetween(old, settings)) {
      const judged = values.length > 0 ? values : [undefined];
      const isSafe = judged.every((value) => isHarmless(key, value, surroundings));
      sorted[isSafe ? 'harmless' : 'risky'].set(key, values);
    }
    return sorted;
  }

  async #edited(text: string, changes: Settings): Promise<string> {
    if (changes.size === 0) return text;
    writeFileSync(this.places.draft, text, { mode: 0o600 });
    await applyChanges(this.places.draft, changes);
    return readFileSync(this.places.draft, 'utf8');
  }

  async #follow(wasWrittenInPlace: () => boolean): Promise<void> {
    let text = readSettings(this.file);
    if (text === '' || text === this.#text) return;
    const { risky } = await this.#compare(this.#text, text);
    if (risky.size > 0 && wasWrittenInPlace()) {
      const old = await settingsIn(this.#text);
      text = await this.#edited(text, new Map([...risky.keys()].map((key) => [key, old?.get(key) ?? []])));
      // In place, as replacing the file would uncover it again.
      writeFileSync(this.file, text);
      this.warn(
        `Git settings were written while the file was uncovered, and are undone: ${named(risky.keys())}.`,
      );
    } else if (risky.size > 0) {
      this.warn(
        `Git settings changed on the host: ${named(risky.keys())}. If that was not you, check ${this.file}.`,
      );
    }
    const own = await this.#compare(withoutLogins(this.#text), readSettings(this.places.copy));
    const merged = await this.#edited(withoutLogins(text), new Map([...own.harmless, ...own.risky]));
    writeAtomic(this.places.copy, merged);
    this.#text = text;
  }

  /**
   * Brings a change of the real file into the copy. For a moment after git has replaced it, the command could
   * write to the file. Git never writes in place, so such a write is not the user's.
   */
  followHost(wasWrittenInPlace: () => boolean): void {
    this.#work = this.#work
      .then(() => this.#follow(wasWrittenInPlace))
      .catch((error: Error) => this.warn(error.message));
  }

  /** Call it when the sandbox has ended. */
  async keepHarmlessChanges(): Promise<void> {
    await this.#work;
    const { harmless, risky } = await this.#compare(
      withoutLogins(this.#text),
      readSettings(this.places.copy),
    );
    const failed = await applyChanges(this.file, harmless);
    const urls = [...harmless.keys()].filter(isRemoteUrl);
    if (urls.length > 0)
      this.warn(`The command changed ${named(urls)}. Before you push, check: git remote -v`);
    if (failed.length > 0) this.warn(`Git could not save these settings in ${this.file}: ${named(failed)}.`);
    if (risky.size > 0)
      this.warn(
        `These git settings could run programs on the host, and were not kept: ${named(risky.keys())}.`,
      );
  }
}
