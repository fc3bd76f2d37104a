const MAX_PATH_BYTES = 4096;

/** The characters that a canonical path holds as themselves, beside `/` and the `%` of an escape. */
export const LITERALS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&'()*+,=:@";
const PLAIN = /^(\/[\w\-~!$&'()*+,=:@][\w\-.~!$&'()*+,=:@]*)*\/?$/;

/** One byte, given as a character, as a canonical path spells it. */
export function encodeByte(char: string): string {
  return LITERALS.includes(char)
    ? char
    : `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** Bytes, one character each, as a canonical path spells them. Slashes stay. */
export function asPath(bytes: string): string {
  return bytes.replace(/[^/]/gs, encodeByte);
}

export function decodeBytes(text: string): string {
  return text.replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

function flaw(path: string): string | undefined {
  if (!path.startsWith('/')) return 'does not start with /';
  if (path.length > MAX_PATH_BYTES) return `is longer than ${MAX_PATH_BYTES} bytes`;
  if (/[^ -~]|[#?]/.test(path)) return 'holds a character that must be percent-encoded';
  if (/%(?![0-9a-f]{2})/i.test(path)) return 'holds a malformed percent escape';
  if (/%([01].|7f)/i.test(path)) return 'holds an encoded control character';
  return undefined;
}

/**
 * The one spelling of a path that rules see and servers receive, as OpenShell makes it. An encoded slash stays
 * `%2F`; whether a host accepts one is the caller's question.
 */
export function canonicalPath(path: string): { path: string } | { refusal: string } {
  const problem = flaw(path);
  if (problem) return { refusal: `the path ${problem}` };
  if (PLAIN.test(path)) return { path };

  const kept: string[] = [];
  let endsInSlash = false;
  for (const raw of path.slice(1).split('/')) {
    const [segment = ''] = decodeBytes(raw).split(';');
    endsInSlash = ['', '.', '..'].includes(segment);
    if (!endsInSlash) kept.push(segment);
    else if (segment === '..' && kept.pop() === undefined)
      return { refusal: 'the path climbs above the root' };
  }
  if (kept.some((segment) => /(^|\/)\.\.?(\/|$)/.test(segment))) {
    return { refusal: 'the path hides a dot segment behind an encoded slash' };
  }
  const segments = kept.map((segment) => [...segment].map(encodeByte).join(''));
  return { path: `/${[...segments, ...(endsInSlash ? [''] : [])].join('/')}` };
}

/** OpenShell shows its rules `[CREDENTIAL]` where a path holds a placeholder. */
export function redactPlaceholders(path: string): string {
  return path.includes('openshell:') ? path.replace(/openshell:resolve:env:\w+/g, '[CREDENTIAL]') : path;
}

/** The decoded values of a query, or of a form, by name. */
export function parseQuery(text: string): Record<string, string[]> {
  const query = Object.create(null) as Record<string, string[]>;
  for (const [name, value] of new URLSearchParams(text)) (query[name] ??= []).push(value);
  return query;
}

export function valuesOf(query: Record<string, string[]> | undefined, name: string): string[] {
  return (query && Object.hasOwn(query, name) && query[name]) || [];
}
