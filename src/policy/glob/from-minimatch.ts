// Safety Mode's patterns are minimatch globs that ignore case. This gives their meaning for canonical paths.
import { Minimatch, braceExpand } from 'minimatch';
import { decodeBytes, encodeByte } from '../canonical.js';
import { RUN } from './sequence.js';
import {
  ANY_SEGMENT,
  EVERY_PATH,
  type Segment,
  type Shape,
  isPossible,
  shapesOverlap,
  subtractShapes,
} from './shape.js';
import { ANY_CHAR, type Chars, GlobError, NOT_SLASH, charsOf, classChars, toBytes } from './syntax.js';

const MAX_LENGTH = 1024;
const MAX_VARIANTS = 64;
const MAX_WILDCARDS = 24;

/** Where `exact` is false, the shapes match more than the pattern does. */
export interface Translation {
  shapes: Shape[];
  exact: boolean;
}

const LEXEME = /\\.|%[0-9a-f]{2}|\[[!^]?\]?(?:\\.|[^\]\\])*\]|./gis;
const SIMPLE_CHOICE = /(?<!\\)([@?])\(([^()[\]\\]+)\)/;
/** Extended globs, POSIX classes, and classes with escapes or beyond ASCII. */
const BEYOND_GLOBS = /(?<!\\)[@?*+!]\(.*\)|\[:|\[[^\]]*(\\|[^ -~])[^\]]*\]/;

function anyCase(chars: Chars): Chars {
  const upper = chars & classChars('A-Z');
  const lower = chars & classChars('a-z');
  return chars | (upper << 32n) | (lower >> 32n);
}

function readClass(body: string): Chars {
  const negated = /^[!^]/.test(body);
  const chars = anyCase(negated ? ANY_CHAR & ~classChars(body) : classChars(body));
  return NOT_SLASH & (negated ? ~chars : chars);
}

function readSegment(text: string): Segment {
  if (/^\*+$/.test(text)) return [NOT_SLASH, RUN];
  return (toBytes(text).match(LEXEME) ?? []).flatMap((lexeme): Segment => {
    if (lexeme === '*') return [RUN];
    if (lexeme === '?') return [NOT_SLASH];
    if (/^\[(?![!^]?\]$)./s.test(lexeme)) return [readClass(lexeme.slice(1, -1))];
    // A lone percent sign is the start of an escape that a wildcard completes.
    const spelling =
      lexeme === '%' ? lexeme : [...decodeBytes(lexeme.replace(/^\\(?=.)/s, ''))].map(encodeByte).join('');
    return [...spelling].map((char) => anyCase(charsOf(char)));
  });
}

function limited<T>(variants: T[]): T[] {
  if (variants.length > MAX_VARIANTS) throw new GlobError(`it has more than ${MAX_VARIANTS} alternatives`);
  return variants;
}

/** Spells out `@(a|b)` and `?(a|b)`. */
function withoutChoices(text: string): string[] {
  const match = SIMPLE_CHOICE.exec(text);
  if (!match || /[*+!]\(/.test(text)) return [text];
  const options = [...(match[2] ?? '').split('|'), ...(match[1] === '?' ? [''] : [])];
  const rests = withoutChoices(text.slice(match.index + match[0].length));
  return limited(
    options.flatMap((option) => rests.map((rest) => text.slice(0, match.index) + option + rest)),
  );
}

function readParts(parts: readonly string[]): Translation {
  let exact = true;
  let shapes: Shape[] = [[]];
  for (const [index, part] of parts.entries()) {
    const options: Shape[] =
      part === '**'
        ? [index === parts.length - 1 ? EVERY_PATH : [RUN]]
        : withoutChoices(part).map((text) => {
            const beyond = BEYOND_GLOBS.test(text);
            exact &&= !beyond;
            return [beyond ? ANY_SEGMENT : readSegment(text)];
          });
    shapes = limited(shapes.flatMap((start) => options.map((option) => [...start, ...option])));
  }
  return { shapes, exact };
}

/** The limit that a pattern's text is past, if any. */
export function excessOf(pattern: string): string | undefined {
  if (pattern.length > MAX_LENGTH) return `it is longer than ${MAX_LENGTH} characters`;
  const wildcards = pattern.split(/\*+|\(/).length - 1;
  return wildcards > MAX_WILDCARDS ? `it has more than ${MAX_WILDCARDS} wildcards` : undefined;
}

function parse(pattern: string): Minimatch {
  const excess = excessOf(pattern);
  if (excess) throw new GlobError(excess);
  limited(braceExpand(pattern, { braceExpandMax: MAX_VARIANTS + 1 }));
  return new Minimatch(pattern, { dot: true, nocase: true, noext: true });
}

function combine(parsed: Minimatch, translations: Translation[], everything: Shape): Translation {
  const shapes = limited(translations.flatMap((each) => each.shapes)).filter(isPossible);
  const exact = translations.every((each) => each.exact);
  if (!parsed.negate) return { shapes, exact };
  const rest = exact ? subtractShapes([everything], shapes) : undefined;
  return { shapes: rest ?? [everything], exact: rest !== undefined };
}

/** The paths that a rule's `path` matches. */
export function pathShapes(pattern: string): Translation {
  const parsed = parse(pattern);
  const translations = parsed.globParts.flatMap((parts) => {
    // A path starts with a slash, so with an empty segment, which only an empty part or `**` matches.
    const [first, second] = parts;
    const starts = first === '' ? [parts.slice(1)] : first === '**' ? [parts] : [];
    const last = parts.at(-1);
    // A pattern also matches its path with a slash at the end.
    return second !== undefined && last !== '' && last !== '**'
      ? starts.flatMap((start) => [start, [...start, '']])
      : starts;
  });
  return combine(parsed, translations.map(readParts), EVERY_PATH);
}

/** The names, each a shape of one segment, that a rule's `job` or `method` matches. */
export function nameShapes(pattern: string): Translation {
  const parsed = parse(pattern);
  const names = parsed.globParts
    .filter((parts) => parts.length === 1)
    .map(([part = '']) => (part === '**' ? '*' : part));
  return combine(
    parsed,
    names.map((name) => readParts([name])),
    [[NOT_SLASH, RUN]],
  );
}

export function matchesName(shapes: readonly Shape[], name: string): boolean {
  return shapesOverlap(shapes, [[[...name].map(charsOf)]]);
}
