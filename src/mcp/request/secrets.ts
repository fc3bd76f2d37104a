import { UsageError } from '../../base/errors.js';
import { MIN_SECRET_BYTES } from '../../base/redaction.js';
import { isSecretName } from '../../guard/redact.js';
import { usualHostOf } from './known-servers.js';
import type { ServerRequest } from './request.js';

export function looksSecret(variable: string): boolean {
  if (/_(URL|URI|HOST|ENDPOINT|PATH|FILE|DIR)$|TOKENS$/i.test(variable)) return false;
  return isSecretName(variable) || /(^|_)(KEY|PAT)$/i.test(variable);
}

/** Refuses a request that would show a server the value behind its placeholder. Gives advice on the rest. */
export function reviewSecrets({ grants, args, runtime }: ServerRequest): string[] {
  const isEmbedded = runtime === 'embedded';
  if (grants.secrets.length > 0 && !isEmbedded)
    throw new UsageError('--secret needs the embedded sandbox.', 'Leave out --runtime docker, or use --env.');
  for (const { variable } of grants.secrets) {
    const value = process.env[variable] ?? '';
    const holdsIt = (text = ''): boolean => value.length >= MIN_SECRET_BYTES && text.includes(value);
    const twin = grants.variables.find((name) => name === variable || holdsIt(process.env[name]));
    if (twin === undefined && !args.some((arg) => holdsIt(arg))) continue;
    throw new UsageError(
      `--secret ${variable}: the server would get its real value through ${twin ? `--env ${twin}` : 'an argument'}.`,
      'Leave out one of the two.',
    );
  }
  return grants.variables
    .filter((name) => isEmbedded && looksSecret(name))
    .map(
      (name) =>
        `--env ${name} gives the server the real value. With --secret ${name}@${usualHostOf(name) ?? 'HOST'} ` +
        'it gets a placeholder that works on that host alone.',
    );
}
