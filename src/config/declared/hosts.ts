// The entries under `hosts`, merged into one for each host.
import { formatAddress, isLoopback, parseAddress, sameAddress } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import type { OwnHost } from '../../catalog/own-host.js';
import type { HostEntry } from '../guardrails/declared-schema.js';
import type { Declaration, SecretOwners } from './owners.js';

export function hostOf(
  { host = '', level, allow = [], secret }: HostEntry,
  owners: SecretOwners,
  declaration: Declaration,
): OwnHost {
  const address = parseAddress(host, declaration.source);
  if (!secret) return { ...address, level, allow, secrets: [] };
  const { env: variable, header = 'Authorization', prefix } = secret;
  const plainHttp = /^http:/i.test(host) || address.port === 80;
  if (plainHttp && !isLoopback(address.host))
    throw new UsageError(
      `${declaration.source}: ${variable} would cross the network without TLS.`,
      'Use https.',
    );
  owners.bind(variable, address, declaration);
  return { ...address, level, allow, secrets: [{ variable, header, prefix, path: '/**', plainHttp }] };
}

/** Allow rules add up. The level and the secret of an earlier entry hold, so trusted ones come first. */
export function addHost(hosts: OwnHost[], host: OwnHost, { source }: Declaration, warnings: string[]): void {
  const earlier = hosts.find((other) => sameAddress(other, host));
  if (!earlier) return void hosts.push({ ...host });
  const name = formatAddress(host);
  if (earlier.level && host.level && earlier.level !== host.level)
    warnings.push(`${source}: another entry sets ${name} to ${earlier.level}, which holds.`);
  const [kept] = earlier.secrets;
  if (kept && host.secrets.some(({ variable }) => variable !== kept.variable))
    warnings.push(
      `${source}: another entry gives ${name} the secret ${kept.variable}, and it gets no second one.`,
    );
  earlier.level ??= host.level;
  earlier.allow = [...earlier.allow, ...host.allow];
  if (!kept) earlier.secrets = host.secrets;
}

/** For the user's consent, which holds as long as these words stay the same. */
export function describeHost({ level, allow, secrets, ...address }: OwnHost): string[] {
  const name = formatAddress(address);
  return [
    `opens ${name} at ${level ?? "the sandbox's level"}`,
    ...allow.map(({ method, path }) => `allows ${method} ${path} on ${name}`),
    ...secrets.map(({ variable, header }) => `sends your ${variable} to ${name}, in the header ${header}`),
  ];
}
