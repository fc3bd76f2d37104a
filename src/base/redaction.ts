// What every place that keeps secrets out of a text agrees on.

export const REDACTED = '[redacted]';

/** Anything shorter is too likely to occur in honest text, which would then be damaged. */
export const MIN_SECRET_BYTES = 8;

export function redactAll(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}

/** A secret as it stands inside a JSON string. */
export function jsonEscaped(secret: string): string {
  return JSON.stringify(secret).slice(1, -1);
}

/** A secret as it stands in a form. */
export function formEncoded(secret: string): string {
  return new URLSearchParams({ v: secret }).toString().slice(2);
}

/** Takes the user and password out of every URL. */
export function withoutUrlLogins(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, '://');
}
