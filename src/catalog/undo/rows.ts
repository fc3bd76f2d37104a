// Shorthands for the rows of the tables of reversals.
import type { Irreversible, Reversible } from './reversal.js';

export const ALL = ['PUT', 'PATCH', 'DELETE'];
export const ANY = ['GET', 'HEAD', 'POST', ...ALL];

/** Documents that a GET of the same path returns, as `{ path: name }`. */
export function documents(
  methods: string[],
  names: Record<string, string>,
  more?: Partial<Reversible>,
): Reversible[] {
  return Object.entries(names).map(([path, name]) => ({ methods, path, name, form: 'document', ...more }));
}

export function never(
  methods: string[],
  path: string,
  did: string | undefined,
  reason: string,
): Irreversible {
  return { methods, path, did, reason };
}

export const deletingLoses = (what: string): Partial<Reversible> => ({ loses: { DELETE: what } });
