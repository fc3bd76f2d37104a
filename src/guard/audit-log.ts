import type { AuditEvent } from '../audit/entry.js';

/** An entry in memory. It has the keys of a stored one, but only the copy on disk is signed. */
export interface GuardEntry extends Readonly<AuditEvent> {
  readonly v: number;
  readonly seq: number;
  readonly mac: null;
}

/** A context's calls, in the order in which they ended. Entries cannot be added, changed or removed through it. */
export class AuditLog {
  readonly #entries: readonly GuardEntry[];

  constructor(entries: readonly GuardEntry[] = []) {
    this.#entries = entries;
  }

  get length(): number {
    return this.#entries.length;
  }

  entries(): GuardEntry[] {
    return [...this.#entries];
  }

  successes(): GuardEntry[] {
    return this.#entries.filter(({ outcome }) => outcome === 'success');
  }

  denials(): GuardEntry[] {
    return this.#entries.filter(({ outcome }) => outcome === 'denied');
  }

  entriesForAction(name: string): GuardEntry[] {
    return this.#entries.filter(({ action }) => action === name);
  }

  /** All entries as a JSON array. */
  toJson(): string {
    return JSON.stringify(this.#entries);
  }
}
