// Keeps the protection up while the user goes on working on the host. A mount protects a file and not its name,
// so what an editor or git replaces is covered anew. Where that fails, the run ends.
import { basename, relative } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { entryAt } from '../../base/host/paths.js';
import { someOf } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import type { Confined, Cover } from '../../confine/confinement.js';
import { blankFor } from '../../sandbox/folders/hiding.js';
import { kindByName, runsOnHost } from '../../sandbox/secret-files.js';
import type { GitRun } from '../git/git-run.js';
import { isDraft } from './drafts.js';
import { Suspects } from './suspects.js';
import { disarm } from './sweep.js';
import { identityOf, watchAround } from '../../base/host/watch.js';

/** An editor that removes a file in order to save it has put it back by then. */
const SAVING_MS = 1000;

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
  readonly #drafts = new Set<string>();
  readonly #suspects: Suspects;
  /** The folders of which the command has a copy. */
  readonly #copied: Map<string, GitRun['folders'][number]>;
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
    this.#copied = new Map(guards.git.folders.map((copy) => [copy.folder, copy]));
    this.#suspects = new Suspects(
      (path) => guards.git.vouchesFor(path),
      (path) => ui.warn(disarm(path, guards.project)),
    );
    for (const path of guards.reservedFiles) this.#suspects.add(path);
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
    if (identity === '' && this.#drafts.delete(path)) return void this.#identities.delete(path);
    const absentSince = this.#absentSince.get(path) ?? Date.now();
    if (identity === '') return void this.#absentSince.set(path, absentSince);
    this.#absentSince.delete(path);
    this.#copied.delete(path);
    // While it was gone, the command was free to make it.
    const isSuspect =
      Date.now() - absentSince > SAVING_MS && (cover.action === 'protect' || runsOnHost(basename(path)));
    if (isSuspect) this.#suspects.add(path);
    if (isSuspect && cover.action === 'protect') return void this.#identities.delete(path);
    this.#replaced.add(path);
    void this.#cover(cover, identity);
  }

  /** A mask on an editor's draft goes along when that is renamed, so the secret file is never uncovered. */
  #hideDraft(path: string): void {
    const { secretFiles, holdsSecret, git } = this.guards;
    if (process.platform !== 'linux' || !isDraft(path, secretFiles, holdsSecret)) return;
    const cover: Cover = { action: 'hide', path, content: blankFor(path) };
    void this.#sandbox?.cover?.(cover);
    this.#drafts.add(path);
    this.#covers.set(path, cover);
    this.#identities.set(path, identityOf(path));
    // The command can spoil the folder that git's settings are in.
    unlessThrown(() => git.keepOut(path));
  }

  #onEvent(path: string, event: 'rename' | 'change'): void {
    if (!this.#identities.has(path)) return this.#hideDraft(path);
    // macOS calls almost every event a rename.
    if (event === 'rename') return this.#check(path, this.#covers.has(path) && process.platform === 'linux');
    if (this.#replaced.has(path)) this.#writtenInPlace.add(path);
    this.#followConfig(path);
  }

  #poll(): void {
    for (const path of this.#identities.keys()) this.#check(path);
    this.#suspects.poll();
    for (const [folder, copy] of this.#copied) {
      // The real folder then shows again, read-only.
      if (copy.isOutOfDate() && this.#copied.delete(folder))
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
    for (const { file } of this.guards.git.configs) this.#followConfig(file);
    await this.#suspects.finish();
    const replaced = [...this.#replaced].filter(
      (path) => this.#covers.get(path)?.action === 'protect' && entryAt(path),
    );
    const names = someOf(replaced.map((path) => relative(project, path)));
    if (names) this.ui.warn(`Replaced during the run: ${names}. If that was not you, review it.`);
  }
}
