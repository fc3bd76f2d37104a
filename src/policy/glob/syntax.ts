// Globs as OpenShell reads them, which is neither as minimatch nor as OPA does.
import { memoize } from '../../base/memoize.js';

/** A set of bytes: bit n stands for byte n. */
export type Chars = bigint;

export type Token =
  | { kind: 'one'; chars: Chars }
  /** `*`: any run of characters within a segment. */
  | { kind: 'star' }
  /** `**` as a whole segment, with the slashes around it: at the start, in the middle or at the end. */
  | { kind: 'leading' | 'middle' | 'trailing' }
  | { kind: 'either'; branches: Token[][] };

export class GlobError extends Error {}

const MAX_DEPTH = 16;

export function charsOf(text: string): Chars {
  return [...text].reduce((chars, char) => chars | (1n << BigInt(char.charCodeAt(0))), 0n);
}

function rangeOf(from: string, to: string): Chars {
  return (2n << BigInt(to.charCodeAt(0))) - (1n << BigInt(from.charCodeAt(0)));
}

export const ANY_CHAR: Chars = (1n << 256n) - 1n;
export const SLASH = charsOf('/');
export const NOT_SLASH = ANY_CHAR & ~SLASH;

/** Text as its UTF-8 bytes, one character each: globs match bytes. */
export function toBytes(text: string): string {
  return /^[ -~]*$/.test(text) ? text : Buffer.from(text).toString('latin1');
}

/** Hosts and query values split at dots, not slashes. This spells a glob or a value so that path rules do that. */
export function dotted(text: string): string {
  return text.replaceAll('/', '\0').replaceAll('.', '/./');
}

/** The characters of a class such as `[!a-c]`, given without its brackets. */
export function classChars(body: string): Chars {
  const negated = /^[!^]/.test(body);
  let chars = 0n;
  for (const [, from = '', to = from] of body.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/gs)) {
    if (to < from) throw new GlobError(`the range ${from}-${to} runs backwards`);
    chars |= rangeOf(from, to);
  }
  return negated ? ANY_CHAR & ~chars : chars;
}

const LEXEME = /\\.|\[[!^]?\]?[^\]]*\]|\*\*|./gs;

/** Adds what `**` means between these two neighbours, and says whether that took the slash after it. */
function addGlobstar(
  tokens: Token[],
  before: string | undefined,
  after: string | undefined,
  inBraces: boolean,
): boolean {
  const atEnd = after === undefined || (inBraces && (after === ',' || after === '}'));
  if (tokens.length === 0 && (after === undefined || after === '/')) tokens.push({ kind: 'leading' });
  else if (tokens.length > 0 && before === '/' && (atEnd || after === '/')) {
    const wasLeading = tokens.pop()?.kind === 'leading';
    tokens.push({ kind: wasLeading ? 'leading' : atEnd ? 'trailing' : 'middle' });
  } else {
    tokens.push({ kind: 'star' });
    return false;
  }
  return after === '/';
}

const oneChar = memoize((lexeme: string): Chars => {
  if (lexeme === '?') return NOT_SLASH;
  if (lexeme === '\\') throw new GlobError('it ends in a backslash');
  if (/^\[([!^]?\])?$/.test(lexeme)) throw new GlobError('a [ is not closed');
  return lexeme.startsWith('[') ? classChars(lexeme.slice(1, -1)) : charsOf(lexeme.slice(-1));
});

export function parseGlob(glob: string): Token[] {
  const lexemes = toBytes(glob).match(LEXEME) ?? [];
  const open: { outer: Token[]; branches: Token[][] }[] = [];
  let tokens: Token[] = [];
  for (let at = 0; at < lexemes.length; at++) {
    const lexeme = lexemes[at] ?? '';
    const braces = open.at(-1);
    if (lexeme === '**') {
      if (addGlobstar(tokens, lexemes[at - 1], lexemes[at + 1], braces !== undefined)) at++;
    } else if (lexeme === '*') tokens.push({ kind: 'star' });
    else if (lexeme === '{') {
      if (open.push({ outer: tokens, branches: [] }) > MAX_DEPTH)
        throw new GlobError('its braces nest too deeply');
      tokens = [];
    } else if (braces && (lexeme === ',' || lexeme === '}')) {
      // An empty branch is dropped.
      if (tokens.length > 0) braces.branches.push(tokens);
      tokens = lexeme === ',' ? [] : braces.outer;
      if (lexeme === '}' && open.pop()?.branches.length)
        tokens.push({ kind: 'either', branches: braces.branches });
    } else if (lexeme === '}') throw new GlobError('a } has no {');
    else tokens.push({ kind: 'one', chars: oneChar(lexeme) });
  }
  if (open.length > 0) throw new GlobError('a { is not closed');
  const [first] = tokens;
  return tokens.length === 1 && first?.kind === 'leading' ? [first, { kind: 'star' }] : tokens;
}
