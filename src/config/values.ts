import { resolve } from 'node:path';
import { formatAddress, parseAddress } from '../base/address.js';
import { UsageError } from '../base/errors.js';
import { isObject } from '../base/json.js';
import { printable } from '../base/text.js';

/** A value as its source gave it. No error here shows one, as a secret may stand under the wrong key. */
export interface Found {
  value: unknown;
  /** The flag, the variable, or the file and key. */
  where: string;
  /** What a relative path starts from, if not the working directory. */
  folder?: string;
}

/** OpenShell's limit for the value of a variable. */
const MAX_BYTES = 8192;

export function isSet(value: unknown): boolean {
  return value !== undefined && value !== null && (typeof value !== 'string' || value.trim() !== '');
}

/** The text as it stands, spaces included. */
export function verbatim({ value, where }: Found): string {
  const given = Number.isSafeInteger(value) ? String(value) : value;
  if (typeof given !== 'string') throw new UsageError(`${where} is not text.`, 'Put it in double quotes.');
  if (printable(given) !== given || !given.isWellFormed()) {
    throw new UsageError(
      `${where} holds a line break or another control character.`,
      'Remove it. In JSON, write a backslash twice.',
    );
  }
  if (Buffer.byteLength(given) > MAX_BYTES)
    throw new UsageError(`${where} is longer than ${MAX_BYTES} bytes.`, 'Check what was pasted there.');
  return given;
}

export function text(found: Found): string {
  return verbatim(typeof found.value === 'string' ? { ...found, value: found.value.trim() } : found);
}

export function path(found: Found): string {
  return resolve(found.folder ?? '', text(found));
}

/** `name` or `name:port`, also from a URL that was pasted from a browser. */
export function host(found: Found): string {
  const given = text(found).replace(/^http:\/\//i, 'https://');
  try {
    return formatAddress(parseAddress(given, found.where));
  } catch {
    throw new UsageError(
      `${found.where} is not a host.`,
      'Give a name such as shop.example.com or shop.example.com:8443, with no user, password or wildcard.',
    );
  }
}

export function origin(found: Found): string {
  if (/^http:/i.test(text(found)))
    throw new UsageError(`${found.where} is not an https address.`, 'Start it with https://.');
  return `https://${host(found)}`;
}

export function shortCode(found: Found): string {
  const code = text(found).toLowerCase();
  if (/^(?=.{1,63}$)[a-z0-9]+(-[a-z0-9]+)*$/.test(code)) return code;
  throw new UsageError(
    `${found.where} is not a short code.`,
    'Give the letters and digits alone, such as kv7kzm78. Business Manager shows them under Salesforce Commerce API Settings.',
  );
}

/** Like the official CLI, this takes an organization id or a sandbox's hostname too. */
export function tenantId(found: Found): string {
  const [label = ''] = text(found).toLowerCase().split('.');
  const id = label.replace(/^f_ecom_/, '').replaceAll('-', '_');
  if (/^(?=.{1,63}$)[a-z0-9]+(_[a-z0-9]+)*$/.test(id)) return id;
  throw new UsageError(`${found.where} is not a tenant id.`, 'Give realm and instance, as in abcd_001.');
}

/** An array or text with commas. An item may be an object with an `id`, as in `libraries`. */
export function list(found: Found): string {
  const items: unknown[] = Array.isArray(found.value) ? found.value : text(found).split(',');
  const names = items.map((item) => text({ ...found, value: isObject(item) ? item.id : item }));
  return verbatim({ ...found, value: names.filter(Boolean).join(',') });
}

export function cartridgePath(found: Found): string {
  return list({ ...found, value: list(found).split(/[,:]/) });
}

export function isOn({ value, where }: Found): boolean {
  const word = typeof value === 'object' ? '' : `${value as string}`.trim().toLowerCase();
  if (['true', '1', 'yes'].includes(word)) return true;
  if (['false', '0', 'no'].includes(word)) return false;
  throw new UsageError(`${where} is neither true nor false.`, 'Set it to true or false.');
}

/** `true`, or nothing. */
export function toggle(found: Found): string {
  return isOn(found) ? 'true' : '';
}
