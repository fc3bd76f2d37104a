// Settings such as .envrc that were absent, so that no mount could keep the command from making them.
import { entryAt } from '../../base/host/paths.js';
import { stampOf } from '../git/folder-copy.js';

/** A switch of branches has moved HEAD by then. */
const SWITCHING_MS = 500;

export class Suspects {
  /** Each with its stamp when it was last looked at. */
  readonly #stamps = new Map<string, string>();
  #judging = Promise.resolve();
  #isRunning = true;

  constructor(
    readonly isVouchedFor: (path: string) => Promise<boolean>,
    readonly setAside: (path: string) => void,
  ) {}

  add(path: string): void {
    this.#stamps.set(path, '');
  }

  #judge(path: string): void {
    this.#judging = this.#judging.then(async () => {
      const isFine = !entryAt(path) || (await this.isVouchedFor(path).catch(() => false));
      if (!isFine && entryAt(path)) this.setAside(path);
    });
  }

  /** Judges those that have appeared or changed, a moment from now. */
  poll(): void {
    for (const [path, before] of this.#stamps) {
      const stamp = stampOf(path);
      this.#stamps.set(path, stamp);
      if (stamp !== before) setTimeout(() => this.#isRunning && this.#judge(path), SWITCHING_MS).unref();
    }
  }

  /** Judges all of them for the last time. */
  finish(): Promise<void> {
    this.#isRunning = false;
    for (const path of this.#stamps.keys()) this.#judge(path);
    return this.#judging;
  }
}
