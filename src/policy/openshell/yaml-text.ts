// A policy as commented YAML, one rule a line. Every value is a plain word or JSON, which is YAML too, and this
// spares each run the load of a YAML library.
import { printable } from '../../base/text.js';

/** The comment to put above an item of a list. */
export type Comments = Map<object, string>;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (isObject(value)) {
    const fields = Object.entries(value).map(([key, field]) => `${key}: ${inline(field)}`);
    return `{ ${fields.join(', ')} }`;
  }
  const isPlain =
    typeof value === 'string' && /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z/][\w./-]*$/i.test(value);
  return isPlain ? value : JSON.stringify(value);
}

const ON_ONE_LINE = ['allow', 'method', 'provider', 'path'];

function block(value: object, comments: Comments): string[] {
  return Object.entries(value).flatMap(([key, field]: [string, unknown]) => {
    const items: unknown[] = Array.isArray(field) ? field : [];
    if (!isObject(field) || (Array.isArray(field) ? !items.some(isObject) : fitsOneLine(field)))
      return `${key}: ${inline(field)}`;
    const lines = Array.isArray(field)
      ? items.filter(isObject).flatMap((item) => listItem(item, comments))
      : block(field, comments);
    return [
      ...(key.startsWith('b2c_') || key === 'network_policies' ? [''] : []),
      `${key}:`,
      ...lines.map(indent),
    ];
  });
}

const indent = (line: string): string => line && `  ${line}`;
const fitsOneLine = (value: object): boolean => ON_ONE_LINE.includes(Object.keys(value)[0] ?? 'path');

function listItem(item: object, comments: Comments): string[] {
  const comment = comments.get(item);
  const [first, ...rest] =
    'allow' in item
      ? [`allow: ${inline(item.allow)}`]
      : fitsOneLine(item)
        ? [inline(item)]
        : block(item, comments);
  return [
    ...(comment ? [`# ${printable(comment).replace(/[\ufffe\uffff]/g, '?')}`] : []),
    `- ${first}`,
    ...rest.map(indent),
  ];
}

export function toYaml(document: object, header: readonly string[], comments: Comments): string {
  return `${[...header.map((line) => `# ${line}`), ...block(document, comments)].join('\n')}\n`;
}
