import type { JsonObject } from '../base/json.js';
import { nearest } from '../base/suggest.js';
import { kebabCase } from '../base/text.js';
import { FIELDS, type Layer } from './fields.js';
import { isSet } from './values.js';

export function camelCase(key: string): string {
  return key.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** Fields whose own name is no key of dw.json. */
const NOT_KEYS = ['jwtCert', 'jwtKey', 'cipStaging'];

const FIELD_BY_KEY = new Map(
  Object.entries(FIELDS).flatMap(([name, { keys = [] }]) =>
    (NOT_KEYS.includes(name) ? keys : [name, ...keys]).map((key) => [key, name] as const),
  ),
);

/** Keys of other tools that look like slips. */
const FOREIGN_KEYS = ['cartridge'];

function fieldOf(key: string): string | undefined {
  return key === 'cloud-origin' ? undefined : (FIELD_BY_KEY.get(key) ?? FIELD_BY_KEY.get(camelCase(key)));
}

/** The fields that an object sets. Of two spellings of one key, the first wins. `prefix` leads up to a key's name. */
export function layerOf(object: JsonObject, prefix: string, folder?: string): Layer {
  const layer: Layer = {};
  for (const [key, value] of Object.entries(object)) {
    const name = fieldOf(key);
    if (name && isSet(value)) layer[name] ??= { value, where: `${prefix}${key}`, folder };
  }
  return layer;
}

/** Warnings on keys that are ignored although they nearly spell a field that is unset. */
export function misspeltKeys(object: JsonObject, prefix: string): string[] {
  const layer = layerOf(object, prefix);
  const unknown = Object.keys(object).filter((key) => !fieldOf(key) && !FOREIGN_KEYS.includes(key));
  return unknown.flatMap((key) => {
    const name = FIELD_BY_KEY.get(nearest(key.replace(/[-_\s]/g, ''), [...FIELD_BY_KEY.keys()]) ?? '');
    if (!name || layer[name]) return [];
    const spelling = kebabCase(NOT_KEYS.includes(name) ? (FIELDS[name]?.keys?.[0] ?? name) : name);
    return [`${prefix}${key} is not a known key and is ignored. Did you mean ${spelling}?`];
  });
}
