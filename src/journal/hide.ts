// Keeps passwords out of diffs. A text keeps its lines, so that it can be shown in place of the real one.
import { isObject } from '../base/json.js';
import { redactAll } from '../base/redaction.js';

export const HIDDEN = '[hidden]';

const SECRET =
  '(?:secret|passw(?:or)?d|passphrase|pwd|token|(?:api|access|private|secret|signing|license)[-_.]?key)';
const SECRET_FIELD = new RegExp(`${SECRET}|password_?answer`, 'i');
/** In code only a literal is hidden: `token = getToken()` tells a reviewer something, and holds no secret. */
const LITERALS = [
  new RegExp(`(${SECRET}["']?[ \\t]{0,9}[=:][ \\t]{0,9}(["'\`]))(?:(?!\\2)[^\\\\\\n]|\\\\.){1,4096}`, 'gi'),
  new RegExp(
    `(<[\\w:-]{0,40}${SECRET}(?:-answer)?(?: [^<>\\n]{0,200})?>|-id="[\\w-]{0,40}${SECRET}">)[^<\\n]+`,
    'gi',
  ),
  new RegExp(
    `^([\\w.-]{0,80}${SECRET}[ \\t]{0,9}[=:][ \\t]{0,9})[^\\s"'\`(][^\\s(]*(?<![,;{])(?=\\r?$)`,
    'gim',
  ),
  /(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
];
const PRIVATE_KEY = /(?<=-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)[^]*?(?=-----END|$)/g;

export function hideInText(text: string, secrets: readonly string[]): string {
  const withoutKeys = text.replace(PRIVATE_KEY, (key) => key.replace(/[^\r\n]+/g, HIDDEN));
  return LITERALS.reduce(
    (rest, literal) => rest.replace(literal, `$1${HIDDEN}`),
    redactAll(withoutKeys, secrets, HIDDEN),
  );
}

/** `fields` are top-level fields that hold a password whatever their name. */
export function hideInJson(
  value: unknown,
  secrets: readonly string[],
  fields: readonly string[] = [],
): unknown {
  if (typeof value === 'string') return hideInText(value, secrets);
  if (Array.isArray(value)) return value.map((each) => hideInJson(each, secrets));
  if (!isObject(value)) return value;
  const isSecret = (name: string, inner: unknown): boolean =>
    fields.includes(name) || (typeof inner !== 'boolean' && SECRET_FIELD.test(name));
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      name,
      isSecret(name, inner) ? HIDDEN : hideInJson(inner, secrets),
    ]),
  );
}
