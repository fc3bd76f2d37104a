import type { Effect } from './effects.js';

/** A kind of request and what it does. Paths and query values are globs as OpenShell reads them. */
export interface Operation {
  effect: Effect;
  methods: readonly string[];
  paths: readonly string[];
  query?: Record<string, string>;
  /** What it is, for a reviewer. Set where the effect is an exception to what the method suggests. */
  about?: string;
  /** How to do the same work without it, for whoever is refused. */
  instead?: string;
}

export const READS = ['GET', 'HEAD', 'OPTIONS'] as const;
export const WRITES = ['POST', 'PUT', 'PATCH'] as const;
export const CHANGES = [...WRITES, 'DELETE'] as const;
export const DAV_READS = [...READS, 'PROPFIND'] as const;
export const DAV_WRITES = [...WRITES, 'MKCOL', 'PROPPATCH', 'LOCK', 'UNLOCK'] as const;
export const DAV_DELETES = ['DELETE', 'MOVE', 'COPY'] as const;
/** Every method that is ever let through. TRACE is not one: it would echo a secret. */
export const METHODS = [...DAV_READS, ...DAV_WRITES, ...DAV_DELETES] as const;

/** The query of a method override, whatever method it names. */
export const OVERRIDE = { method: '**' };

export function operation(
  effect: Effect,
  methods: string | readonly string[],
  paths: string | readonly string[],
  about?: string,
): Operation {
  return { effect, methods: [methods].flat(), paths: [paths].flat(), about };
}

/** What the methods of an ordinary API do below a path. */
export function byMethod(path: string): Operation[] {
  return [
    operation('read', READS, path),
    operation('write', WRITES, path),
    operation('delete', 'DELETE', path),
  ];
}

export function override(path: string, methods: readonly string[] = ['POST']): Operation {
  return { ...operation('hidden', methods, path, 'a method override'), query: OVERRIDE };
}

/** A POST that its query turns into a removal. Only a value that starts like `false` leaves it a write. */
export function withDeleteFlag(path: string): Operation {
  return { ...operation('delete', 'POST', path, 'removing coupon codes'), query: { delete: '[!fF]*' } };
}

/** The words that Safety Mode's NO_UPDATE looks for in the path of a POST. */
export const DISRUPTIVE = '{reset,stop,restart,operations}';

export function disruptive(...paths: string[]): Operation {
  return operation('operation', 'POST', paths, 'reset, stop, restart, operations');
}

/** Every path below `base` with a segment that matches `segment`. */
export function withSegment(base: string, segment: string): string[] {
  return [`${base}/**/${segment}`, `${base}/**/${segment}/**`];
}

/** A glob that ignores the case of the letters in `glob`, which has no classes. */
export function anyCase(glob: string): string {
  return glob.replace(/[a-z]/gi, (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`);
}

/** A resource whose last segment is an id, in any spelling. */
export function anyItemOf(collection: string): string[] {
  return [`${anyCase(collection)}/?*`, `${anyCase(collection)}/?*/`];
}

/** A resource in any case, with or without a slash at its end: a refusal must hold however lenient the server is. */
export function anySpelling(resource: string): string {
  const last = anyCase(resource.slice(-1));
  return `${anyCase(resource.slice(0, -1))}{${last},${last}/}`;
}
