// How a write is taken back. `b2c.ts` lists the tables, and `forms.ts` says how each form is read and restored.
import type { FormName } from './forms.js';

interface Matched {
  methods: readonly string[];
  /** Below the API's base. A `*` is one segment, and `$1`, `$2`… in the other fields stand for those segments. */
  path: string;
}

/** A write whose earlier state can be read and written back. */
export interface Reversible extends Matched {
  form: FormName;
  /** What it writes to, for people. */
  name: string;
  /** The path of the read, where it is not the write's own. */
  read?: string;
  /** For a POST to a collection: the field of the answer that completes the new document's path. */
  idField?: string;
  /** What a write by one of these methods destroys although no read returns it. */
  loses?: Partial<Record<string, string>>;
  /** The query with which a read shows passwords as stars, and so tells which fields hold one. */
  maskQuery?: string;
}

export interface Irreversible extends Matched {
  /** What it does, for people, in the past tense. */
  did?: string;
  reason: string;
}

/** A write that leaves nothing behind, such as a debugger's step. */
interface Traceless extends Matched {
  traceless: true;
}

export type Reversal = Reversible | Irreversible | Traceless;

export interface Api {
  service: string;
  /** Matches the start of a path, up to the resource. */
  base: RegExp;
  /** The first match counts. */
  reversals: Reversal[];
}

export interface FoundReversal {
  reversal: Reversal;
  /** The path up to the resource, with its last slash. */
  base: string;
  /** The segments that each `*` matched, still percent-encoded. */
  segments: string[];
}

/** A final `**` matches whatever is left. */
function segmentsIn(template: string, path: string): string[] | undefined {
  const wanted = template.split('/').filter(Boolean);
  const given = path.split('/').filter(Boolean);
  const isOpen = wanted.at(-1) === '**';
  if (isOpen) wanted.pop();
  const fits = isOpen ? given.length >= wanted.length : given.length === wanted.length;
  if (!fits || !wanted.every((segment, index) => segment === '*' || segment === given[index]))
    return undefined;
  return given.filter((_, index) => wanted[index] === '*');
}

export function findReversal(
  apis: readonly Api[],
  { service, method, path }: { service: string; method: string; path: string },
): FoundReversal | undefined {
  for (const api of apis) {
    const base = api.service === service ? api.base.exec(path)?.[0] : undefined;
    if (base === undefined) continue;
    for (const reversal of api.reversals) {
      const segments =
        reversal.methods.includes(method) && segmentsIn(reversal.path, path.slice(base.length));
      if (segments) return { reversal, base, segments };
    }
  }
  return undefined;
}

/** Puts the matched segments in place of `$1`, `$2`… */
export function fill(template: string, segments: readonly string[]): string {
  return template.replace(/\$(\d)/g, (_, number: string) => segments[Number(number) - 1] ?? '');
}
