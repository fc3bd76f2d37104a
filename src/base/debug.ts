// `--debug`: one line on stderr for each program that is run and each decision that is made.
import { redactAll, spellingsOf, withoutUrlLogins } from './redaction.js';
import { printable } from './text.js';

let isOn = false;
const hidden = new Set<string>();

export function turnOnDebug(): void {
  isOn = true;
}

/** Keeps these secrets out of all later lines. */
export function hideFromDebug(secrets: readonly string[]): void {
  for (const secret of secrets.flatMap(spellingsOf)) if (secret !== '') hidden.add(secret);
}

export function withoutKnownSecrets(text: string): string {
  const longestFirst = [...hidden].sort((a, b) => b.length - a.length);
  return withoutUrlLogins(redactAll(text, longestFirst));
}

/** `describe` is called only under `--debug`, so a line costs nothing otherwise. */
export function debug(topic: string, describe: () => string): void {
  if (isOn) process.stderr.write(`debug ${topic}: ${printable(withoutKnownSecrets(describe()))}\n`);
}
