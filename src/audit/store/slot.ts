// Most of the time that an entry takes goes into the lock, the head and opening the files. A caller that is waiting
// for something anyway can have all that done before and after, so that storing its entry is one write.
import type { AuditEvent } from '../entry.js';

/** How long the lock is kept for an entry that is expected. Beside a longer wait, the saving would not matter. */
const HOLD_MS = 10;

export class Slot {
  #open: { write(event: AuditEvent): void; end(): void } | undefined;

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  /** Offers `write` for one entry. Gives its result, or `undefined` if no entry came. */
  offer<T>(write: (event: AuditEvent) => T): Promise<T | undefined> {
    return new Promise((resolve) => {
      let result: T | undefined;
      const timer = setTimeout(() => this.close(), HOLD_MS);
      this.#open = {
        write: (event) => void (result = write(event)),
        end() {
          clearTimeout(timer);
          resolve(result);
        },
      };
    });
  }

  /** Writes the entry at once. What follows the write waits until the caller has had its turn. */
  fill(event: AuditEvent): void {
    const open = this.#open;
    this.#open = undefined;
    try {
      open?.write(event);
    } finally {
      setImmediate(() => open?.end());
    }
  }

  close(): void {
    this.#open?.end();
    this.#open = undefined;
  }
}
