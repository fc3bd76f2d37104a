// A server runs for days, and an editor saves a file by replacing it, which takes its cover away.
import { identityOf, watchAround } from '../../base/host/watch.js';
import type { Confined, Hidden } from '../../confine/confinement.js';

export class KeepHidden {
  readonly #identities: Map<string, string>;
  readonly #covering = new Set<Promise<void>>();
  #running?: { server: Confined; onLost(path: string): void };

  /** Make it before the sandbox, so that no change in between is missed. */
  constructor(readonly hidden: readonly Hidden[]) {
    this.#identities = new Map(hidden.map(({ path }) => [path, identityOf(path)]));
  }

  /** `onLost` hears of a file that could not be hidden again. */
  watch(server: Confined, onLost: (path: string) => void): void {
    if (this.hidden.length === 0) return;
    this.#running = { server, onLost };
    const check = (): void => void this.catchUp();
    void server.exited.finally(watchAround([...this.#identities.keys()], check, check));
  }

  /** Covers what has been replaced. Gives a promise while any of that is under way. */
  catchUp(): Promise<unknown> | undefined {
    for (const file of this.hidden) {
      const identity = identityOf(file.path);
      if (identity === this.#identities.get(file.path)) continue;
      this.#identities.set(file.path, identity);
      if (identity === '') continue;
      const covering = this.#cover(file, identity).finally(() => this.#covering.delete(covering));
      this.#covering.add(covering);
    }
    return this.#covering.size > 0 ? Promise.all(this.#covering) : undefined;
  }

  async #cover(file: Hidden, identity: string): Promise<void> {
    const isCovered = await this.#running?.server.cover?.({ action: 'hide', ...file });
    if (!isCovered && identityOf(file.path) === identity) this.#running?.onLost(file.path);
  }
}
