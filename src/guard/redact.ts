// Parameters and messages as an audit entry may hold them: without what looks like a secret, and not too long.
import { isObject } from '../base/json.js';
import { REDACTED, redactAll } from '../base/redaction.js';
import { stringsIn } from './validator.js';

const MAX_STRING = 1024;
const MAX_JSON = 16 * 1024;

const SECRET_WORDS =
  'secret|passw(?:or)?d|passphrase|credential|authorization|cookie|token(?!iz)|(?:api|access|private|signing|encryption|license)[-_ ]?key';
const SECRET_NAME = new RegExp(
  `${SECRET_WORDS}|(?:^|[-_. ])(?:pwd|pass|auth|jwt|bearer|otp|pin|session[-_]?id)$`,
  'i',
);
const SECRET_SHAPES = new RegExp(
  [
    '-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*',
    '\\beyJ[\\w-]{8,}\\.[\\w.-]{8,}',
    '\\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AKIA|ASIA|AIza)[\\w-]{16,}',
    '\\b(?:[Bb]earer|Basic) (?![a-z]+\\b(?![-.~+/=]))[\\w.~+/=-]{6,}',
    '(?<=://[^\\s/:@]{0,100}:)[^\\s/]+(?=@)',
  ].join('|'),
  'g',
);
/** `password=…` in a URL or a command line, `"token": "…"` in a file's content, and `--password …`. */
const ASSIGNMENTS = new RegExp(
  `((?:${SECRET_WORDS})[\\w-]{0,20}["']? ?[=:] ?|--[a-z-]{0,20}(?:${SECRET_WORDS}) )("[^"]*"?|'[^']*'?|[^\\s&,;]+)`,
  'gi',
);

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

function isHarmless(text: string): boolean {
  if (text.length < 8) return true;
  return text.length <= MAX_STRING && text.search(SECRET_SHAPES) < 0 && text.search(ASSIGNMENTS) < 0;
}

/** The cut comes last, and the search reaches past it, so that it leaves no half of a secret unrecognised. */
function redactText(text: string): string {
  if (isHarmless(text)) return text;
  const clean = text
    .slice(0, 2 * MAX_STRING)
    .replace(SECRET_SHAPES, REDACTED)
    .replace(ASSIGNMENTS, `$1${REDACTED}`);
  return text.length > MAX_STRING ? `${clean.slice(0, MAX_STRING)}… (${text.length} characters)` : clean;
}

/** Also knows a pair such as `{ name: 'Authorization', value: '…' }`. */
function namesSecret(holder: object, key: string): boolean {
  if (key !== 'value') return SECRET_NAME.test(key);
  const { name, key: label = name } = holder as { name?: unknown; key?: unknown };
  return typeof label === 'string' && SECRET_NAME.test(label);
}

/** Most parameters are flat and hold no secret, and JSON is written much faster without a replacer. */
function isPlain(params: unknown): boolean {
  if (!isObject(params) || 'toJSON' in params) return false;
  return Object.keys(params).every((key) => {
    const value = params[key];
    const isSafe =
      typeof value === 'string' ? isHarmless(value) : typeof value === 'number' || typeof value === 'boolean';
    return isSafe && !namesSecret(params, key);
  });
}

/** The parameters as JSON, and the values that were left out of it for their name. */
export function redactParams(params: unknown): { json: string; secrets: unknown[] } {
  const secrets: unknown[] = [];
  function replacer(this: object, key: string, value: unknown): unknown {
    const isCount = typeof value === 'number' && /tokens|count/i.test(key);
    if (value !== undefined && !isCount && namesSecret(this, key)) {
      secrets.push(value);
      return REDACTED;
    }
    if (typeof value === 'string') return redactText(value);
    return typeof value === 'bigint' ? String(value) : value;
  }
  try {
    const json = JSON.stringify(params, isPlain(params) ? undefined : replacer) ?? 'null';
    if (json.length <= MAX_JSON) return { json, secrets };
    return { json: JSON.stringify({ truncated: json.slice(0, MAX_JSON) }), secrets };
  } catch {
    return { json: '{"unrecorded":"the parameters cannot be written as JSON"}', secrets };
  }
}

/** A handler's error may quote the very values that `redactParams` left out. */
export function redactMessage(message: string, secrets: unknown[] = []): string {
  const values = [...stringsIn(secrets)].filter((value) => value.length > 3);
  values.sort((a, b) => b.length - a.length);
  return redactText(redactAll(message, values.slice(0, 100)));
}
