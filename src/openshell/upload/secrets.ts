import { closeSync, openSync, readSync } from 'node:fs';
import { MIB } from '../../base/host/files.js';
import { MIN_SECRET_BYTES, spellingsOf } from '../../base/redaction.js';

/** A PEM key with a body, also inside a JSON string, or a literal token as .npmrc keeps it. */
const KEY_CONTENT =
  /PRIVATE KEY-----(?:\s|\\[rn]){1,80}(?:Proc-Type|[A-Za-z0-9+/]{40})|:_authToken ?= ?["']?[\w-]{8}/;

/** The part of the base64 text that does not depend on its neighbours, for each of the three alignments. */
function base64Cores(bytes: Buffer): string[] {
  if (bytes.length < MIN_SECRET_BYTES) return [];
  return [0, 1, 2].map((skip) =>
    bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString('base64'),
  );
}

/** A secret as files tend to hold it: as text, in a Basic header, or saved as UTF-16. */
function spellings(secret: string): Buffer[] {
  const texts = [...spellingsOf(secret), ...base64Cores(Buffer.from(secret))];
  return [...texts.map((text) => Buffer.from(text)), Buffer.from(secret, 'utf16le')];
}

/** A function that reads a file of any size, and says whether it holds one of the secrets or a key. */
export function contentScanner(secrets: readonly string[]): (file: string) => 'secret' | 'key' | undefined {
  const needles = secrets
    .map((secret) => secret.trim())
    .filter(Boolean)
    .flatMap(spellings);
  const alternatives = new Set(needles.map((bytes) => bytes.toString('hex').replace(/../g, '\\x$&')));
  const anySecret = new RegExp([...alternatives].join('|') || '(?!)');
  const overlap = Math.max(512, ...needles.map(({ length }) => length));
  const buffer = Buffer.allocUnsafe(MIB);
  return (file) => {
    const descriptor = openSync(file, 'r');
    try {
      let text = '';
      for (let size; (size = readSync(descriptor, buffer)) > 0;) {
        text = text.slice(-overlap) + buffer.toString('latin1', 0, size);
        if (anySecret.test(text)) return 'secret';
        if (KEY_CONTENT.test(text)) return 'key';
      }
      return undefined;
    } finally {
      closeSync(descriptor);
    }
  };
}
