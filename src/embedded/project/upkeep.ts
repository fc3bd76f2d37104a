// Keeps the protection up while the user goes on working on the host. A mount protects a file and not its name,
// so what an editor or git replaces is covered anew. Where that fails, the run ends.
import { basename, dirname, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { entryAt } from '../../base/host/paths.js';
import { someOf } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import type { Confined, Cover } from '../../confine/confinement.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { blankFor } from '../../sandbox/folders/hiding.js';
import { kindByName } from '../../sandbox/secret-files.js';
import { stampOf } from '../git/folder-copy.js';
import type { GitRun } from '../git/git-run.js';
import { disarm } from './sweep.js';
import { identityOf, watchAround } from '../../base/host/watch.js';

/** An editor that removes a file in order to save it has put it back by then. */
const SAVING_MS = 1000;
/** A switch of branches has moved HEAD by then. */
const SWITCHING_MS = 500;
const LARGEST_DRAFT = 64 * 1024;
const DRAFT_ENDING = /^(~|___jb_|\.(te?mp|new|bak|sw.|crswap|\d))/;

export interface Guards {
  project: string;
  /** What to lay on each path again. */
  covers: readonly Cover[];
  secretFiles: readonly string[];
  /** Absent settings. One that appears is set aside, unless git vouches for it. */
  reservedFiles: readonly string[];
  /** Links, and absent files that would take effect at once. A change ends the run. */
  fixed: readonly string[];
  git: GitRun;
  holdsSecret(this: void, text: string): boolean;
}

export class Upkeep {
  /** The path whose change has ended the run. */
  lost?: string;
  readonly #covers: Map<string, Cover>;
  readonly #identities: Map<string, string>;
  readonly #absentSince = new Map<string, number>();
  readonly #replaced = new Set<string>();
  readonly #writtenInPlace = new Set<string>();
  /** Settings that appeared, each with its stamp when it was last judged. */
  readonly #suspects = new Map<string, string>();
  readonly #folderStamps = new Map<string, string>();
  readonly #pending = new Set<Promise<unknown>>();
  #sandbox?: Confined;
  #stopWatching?: () => void;

  /** Make it before the sandbox, so that no change in between is missed. */
  constructor(
    readonly guards: Guards,
    readonly ui: Ui,
  ) {
    this.#covers = new Map(guards.covers.map((cover) => [cover.path, cover]));
    const paths = [...this.#covers.keys(), ...guards.fixed];
    this.#identities = new Map(paths.map((path) => [path, identityOf(path)]));
    for (const path of guards.reservedFiles) this.#suspects.set(path, '');
    for (const { folder, tracked } of guards.git.folders)
      this.#folderStamps.set(folder, [folder, ...tracked].map(stampOf).join());
  }

  #track(work: Promise<unknown>): void {
    this.#pending.add(work);
    void work.catch((error: Error) => this.ui.warn(error.message)).finally(() => this.#pending.delete(work));
  }

  #lose(path: string): void {
    if (this.#sandbox) this.lost ??= path;
    this.#sandbox?.kill('SIGKILL');
  }

  async #cover(cover: Cover, identity: string): Promise<void> {
    const isCovered = !entryAt(cover.path)?.isSymbolicLink() && (await this.#sandbox?.cover?.(cover));
    if (!isCovered && identityOf(cover.path) === identity) this.#lose(cover.path);
    this.#followConfig(cover.path);
  }

  #followConfig(path: string): void {
    this.guards.git.configs
      .find(({ file }) => file === path)
      ?.followHost(() => this.#writtenInPlace.has(path));
  }

  #check(path: string, wasRenamed = false): void {
    const identity = identityOf(path);
    if (identity === this.#identities.get(path) && !wasRenamed) return;
    this.#identities.set(path, identity);
    const cover = this.#covers.get(path);
    if (!cover) {
      this.#replaced.add(path);
      return this.#lose(path);
    }
    const absentSince = this.#absentSince.get(path) ?? Date.now();
    if (identity === '') return void this.#absentSince.set(path, absentSince);
    this.#absentSince.delete(path);
    this.#folderStamps.delete(path);
    if (cover.action === 'protect' && Date.now() - absentSince > SAVING_MS) {
      // Meanwhile the command was free to make it.
      this.#identities.delete(path);
      return void this.#suspects.set(path, '');
    }
    this.#replaced.add(path);
    this.#track(this.#cover(cover, identity));
  }

  /** An editor writes a secret file under another name first. A mask on that goes along when it is renamed. */
  #hideDraft(path: string): void {
    const { secretFiles, holdsSecret, git } = this.guards;
    const neighbours = secretFiles.filter((file) => dirname(file) === dirname(path));
    if (neighbours.length === 0 || !entryAt(path)?.isFile()) return;
    const isNamedSo = neighbours.some((file) =>
      DRAFT_ENDING.test(basename(path).split(basename(file))[1] ?? ''),
    );
    if (!isNamedSo && !holdsSecret(readSettings(path, LARGEST_DRAFT))) return;
    const cover: Cover = { action: 'hide', path, content: blankFor(path) };
    void this.#sandbox?.cover?.(cover);
    if (process.platform !== 'linux') return;
    this.#covers.set(path, cover);
    this.#identities.set(path, identityOf(path));
    this.#track(Promise.resolve().then(() => git.keepOut(path)));
  }

  #onEvent(path: string, event: 'rename' | 'change'): void {
    if (!this.#identities.has(path)) return this.#hideDraft(path);
    // macOS calls almost every event a rename.
    if (event === 'rename') return this.#check(path, this.#covers.has(path) && process.platform === 'linux');
    if (this.#replaced.has(path)) this.#writtenInPlace.add(path);
    this.#followConfig(path);
  }

  async #judge(path: string): Promise<void> {
    if (!entryAt(path) || (await this.guards.git.vouchesFor(path)) || !entryAt(path)) return;
    this.ui.warn(disarm(path, this.guards.project));
  }

  #poll(): void {
    for (const path of this.#identities.keys()) this.#check(path);
    for (const [path, judged] of this.#suspects) {
      const stamp = stampOf(path);
      this.#suspects.set(path, stamp);
      if (stamp !== judged)
        void sleep(SWITCHING_MS, undefined, { ref: false }).then(
          () => this.#sandbox && this.#track(this.#judge(path)),
        );
    }
    // When the host changes a folder, its copy is out of date, and the real one shows again, read-only.
    for (const { folder, tracked } of this.guards.git.folders) {
      const before = this.#folderStamps.get(folder);
      if (before === undefined || before === [folder, ...tracked].map(stampOf).join()) continue;
      this.#folderStamps.delete(folder);
      void this.#sandbox?.cover?.({ action: 'restore', path: folder });
    }
  }

  start(sandbox: Confined): void {
    this.#sandbox = sandbox;
    const onEvent = this.#onEvent.bind(this);
    this.#stopWatching = watchAround([...this.#identities.keys()], onEvent, () => this.#poll());
    this.#poll();
  }

  /** Call it when the sandbox has ended. */
  async stop(): Promise<void> {
    const { project, fixed } = this.guards;
    this.#stopWatching?.();
    this.#sandbox = undefined;
    for (const path of this.#identities.keys()) this.#check(path);
    const changed = fixed.filter((path) => this.#replaced.has(path) && entryAt(path));
    for (const path of changed) if (!kindByName(basename(path))) this.ui.warn(disarm(path, project));
    await Promise.allSettled(this.#pending);
    for (const path of this.#suspects.keys()) await this.#judge(path);
    const replaced = [...this.#replaced].filter(
      (path) => this.#covers.get(path)?.action === 'protect' && entryAt(path),
    );
    const names = someOf(replaced.map((path) => relative(project, path)));
    if (names) this.ui.warn(`Replaced during the run: ${names}. If that was not you, review it.`);
  }
}
