// All text in this folder is a byte string: one character for each byte, so that an offset is one in the file.

export function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** How a format spells the characters that it cannot hold as they are. */
export interface Escapes {
  /** Every escape has one of these characters, which are quicker to look for than the pattern. */
  marks: string[];
  pattern: RegExp;
  resolve(escape: string): string;
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export const JSON_ESCAPES: Escapes = {
  marks: ['\\'],
  pattern: /(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]/g,
  resolve: (escape) => toByteString(JSON.parse(`"${escape}"`) as string),
};

export const XML_ESCAPES: Escapes = {
  marks: ['&', ']'],
  pattern: /&(?:amp|lt|gt|quot|apos|#\d{1,6}|#x[0-9a-fA-F]{1,5});|<!\[CDATA\[|\]\]>/g,
  resolve(escape) {
    const name = escape.slice(1, -1);
    return name.startsWith('#')
      ? toByteString(String.fromCodePoint(Number(`0${name.slice(1)}`)))
      : (ENTITIES[name] ?? '');
  },
};

export const CSV_ESCAPES: Escapes = { marks: ['"'], pattern: /""/g, resolve: () => '"' };

export const URL_ESCAPES: Escapes = {
  marks: ['%'],
  pattern: /%(?:25)?[0-9a-fA-F]{2}/g,
  resolve: (escape) => String.fromCharCode(parseInt(escape.slice(-2), 16)),
};

export function unescape(raw: string, escapes: Escapes): string {
  for (const mark of escapes.marks)
    if (raw.includes(mark)) return raw.replace(escapes.pattern, (each) => escapes.resolve(each));
  return raw;
}

/** A value from a log, where any format may be quoted. */
export function unescapeAny(raw: string): string {
  return /[\\&%]/.test(raw) ? [JSON_ESCAPES, XML_ESCAPES, URL_ESCAPES].reduce(unescape, raw) : raw;
}

/** Gives where each offset of the unescaped text lies in `raw`, never inside an escape. Offsets must not fall. */
export function rawOffsets(raw: string, escapes: Escapes): (offset: number) => number {
  const matches = raw.matchAll(escapes.pattern);
  let next = matches.next().value;
  let shift = 0;
  let passed = 0;
  return (offset) => {
    for (; next && next.index < offset + shift; next = matches.next().value) {
      shift += next[0].length - escapes.resolve(next[0]).length;
      passed = next.index + next[0].length;
    }
    return Math.max(offset + shift, passed);
  };
}
