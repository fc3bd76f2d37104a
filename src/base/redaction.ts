// What every place that keeps secrets out of a text agrees on.

export const REDACTED = '[redacted]';

/** Anything shorter is too likely to occur in honest text, which would then be damaged. */
export const MIN_SECRET_BYTES = 8;

/** Takes out these very strings. For a secret, give its `spellingsOf`. */
export function redactAll(text: string, secrets: readonly string[], mark = REDACTED): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, mark), text);
}

/** A secret as it stands in a form. */
export function formEncoded(secret: string): string {
  return new URLSearchParams({ v: secret }).toString().slice(2);
}

/** A secret as text can hold it: plain, or escaped for JSON, XML, a URL or a form. The longest comes first. */
export function spellingsOf(secret: string): string[] {
  const xml = secret.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const spellings = new Set([
    secret,
    JSON.stringify(secret).slice(1, -1),
    xml,
    xml.replaceAll('>', '&gt;').replaceAll('"', '&quot;'),
    // Through bytes, since half a surrogate pair cannot be percent-encoded.
    encodeURIComponent(Buffer.from(secret).toString()),
    formEncoded(secret),
  ]);
  return [...spellings].sort((a, b) => b.length - a.length);
}

/** Takes the user and password out of every URL. */
export function withoutUrlLogins(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, '://');
}
