// Finds the hosts among an entry's arguments and variables, and the one that a token is for.
import { formatAddress, parseAddress } from '../../base/address.js';
import { UsageError, unlessThrown } from '../../base/errors.js';
import { usualHostOf } from '../request/known-servers.js';
import type { Value } from './folders.js';
import { hasVariable } from './variables.js';

const DATABASE_HOST = /^(PG|(POSTGRES|MYSQL|MARIADB|MSSQL|REDIS|MONGO|MONGODB|DB)_)HOST$/;
const NAMES_NO_SERVICE = /^(|api|base|url|host|hostname|endpoint|server)$/;
const PLAIN_TCP =
  'It connects to a database or another service that does not speak HTTP, which the sandbox cannot pass on.';

export interface Host {
  address: string;
  isTls: boolean;
  /** The variable or option that names it. */
  name: string;
}

/** Throws the reason if the value leads where no sandbox can. */
export function hostIn({ name }: Value, value: string): Host | undefined {
  const [, scheme, authority] = /^([a-z][a-z\d+:]*):\/\/(?:[^/@]*@)?([^/?#]+)/i.exec(value) ?? [];
  if (DATABASE_HOST.test(name) || (scheme && !/^(https?|wss?)$/i.test(scheme)))
    throw new UsageError(PLAIN_TCP);
  const isHostName =
    /(host|hostname|domain|server)$/i.test(name) && /^[\w-]+(\.[\w-]+)+(:\d+)?$|^localhost:\d+$/.test(value);
  const url = scheme ? `${scheme}://${authority}` : isHostName ? value : undefined;
  const address =
    url === undefined || hasVariable(url) ? undefined : unlessThrown(() => parseAddress(url, name));
  return address && { address: formatAddress(address), isTls: !/^(http|ws)$/i.test(scheme ?? ''), name };
}

/**
 * The host that shares the variable's first word, or else the entry's only one, or else the variable's usual one.
 * A token is never proposed for a host that is named after another service.
 */
export function hostFor(
  variable: string,
  hosts: readonly Host[],
  secrets: readonly Value[],
): string | undefined {
  const firstWord = (name: string): string => name.split(/[-_]/)[0]?.toLowerCase() ?? '';
  const isForAnother = (service: string): boolean =>
    !NAMES_NO_SERVICE.test(service) &&
    (usualHostOf(variable) !== undefined || secrets.some(({ name }) => firstWord(name) === service));
  const related = hosts.filter(({ name }) => firstWord(name) === firstWord(variable));
  const candidates =
    related.length > 0 ? related : hosts.filter(({ name }) => !isForAnother(firstWord(name)));
  const [host] = candidates;
  if (!host) return usualHostOf(variable);
  return candidates.every(({ address, isTls }) => isTls && address === host.address)
    ? host.address
    : undefined;
}
