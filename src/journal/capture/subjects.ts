// Which resources a write to a JSON API is about, and what it should make of each. Nothing here asks the server.
import { unescape } from 'node:querystring';
import type { JsonObject } from '../../base/json.js';
import { IDENTIFYING_QUERY } from '../../catalog/undo/b2c.js';
import { FORMS, type FormName } from '../../catalog/undo/forms.js';
import { type FoundReversal, type Reversible, fill } from '../../catalog/undo/reversal.js';
import type { Item } from '../model.js';

export type Value = JsonObject | null;

export interface Subject {
  url: string;
  document: NonNullable<Item['document']>;
  expected(before: Value): Value;
}

export interface JsonWrite extends FoundReversal {
  reversal: Reversible;
  method: string;
  url: URL;
  json: JsonObject;
}

export const decoded = (segments: readonly string[]): string[] =>
  segments.map((segment) => unescape(segment));

/** The address of a read: this path, and of the query only what says which document is meant. */
export function readUrl(url: URL, path = url.pathname): string {
  const query = [...url.searchParams].filter(([name]) => IDENTIFYING_QUERY.includes(name)).sort();
  return `${url.origin}${path}${query.length > 0 ? `?${new URLSearchParams(query).toString()}` : ''}`;
}

export function nameOf({
  reversal,
  segments,
  url,
}: Pick<JsonWrite, 'reversal' | 'segments' | 'url'>): string {
  const site = url.searchParams.get('siteId');
  return fill(reversal.name, decoded(segments)).replace(/ +/g, ' ') + (site ? ` of site ${site}` : '');
}

function patched(before: Value, fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries({ ...before, ...fields }).filter(([, value]) => value !== null));
}

export function subjectsOf(write: JsonWrite): Subject[] {
  const { reversal, base, segments, method, url, json } = write;
  const read = readUrl(url, reversal.read && base + fill(reversal.read, segments));
  const subject = (
    form: FormName,
    expected: Subject['expected'],
    at = read,
    name = nameOf(write),
  ): Subject => ({
    url: at,
    document: { form, name, takes: reversal.methods },
    expected,
  });
  const written = (before: Value): Value =>
    method === 'DELETE'
      ? null
      : FORMS[reversal.form].stateOf(patched(method === 'PATCH' ? before : null, json), url);

  switch (reversal.form) {
    case 'document':
      return [subject('document', written)];
    case 'cartridge-path':
      return [
        subject('cartridge-path', (before) => ({
          cartridges: json.cartridges ?? cartridgePath(write, before),
        })),
      ];
    case 'deployment':
      return [subject('deployment', () => ({ bundle_id: json.bundle_id }))];
    case 'variable':
      return Object.keys(json).map((variable) =>
        subject(
          'variable',
          () => ({}),
          `${read}#${encodeURIComponent(variable)}`,
          `variable ${variable} of ${nameOf(write)}`,
        ),
      );
    default: {
      const { active, ...others } = json;
      const list = readUrl(url, url.pathname.replace(/\/[^/]+\/?$/, ''));
      const activation = subject(
        'activation',
        () => ({ active: decoded(segments)[0] }),
        list,
        'the active code version',
      );
      return [
        ...(active ? [activation] : []),
        ...(Object.keys(others).length > 0 ? [subject('code-version', written)] : []),
      ];
    }
  }
}

/** The cartridge path after one cartridge was added or removed. */
function cartridgePath({ method, segments, json }: JsonWrite, before: Value): string {
  const name = String(method === 'DELETE' ? decoded(segments)[1] : json.name);
  const path = String(before?.cartridges)
    .split(':')
    .filter((each) => each !== name && each !== '');
  const target = path.indexOf(String(json.target));
  const place = { first: 0, before: target, after: target + 1 }[String(json.position)] ?? path.length;
  return (method === 'DELETE' ? path : path.toSpliced(place, 0, name)).join(':');
}
