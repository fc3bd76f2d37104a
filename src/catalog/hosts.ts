import { type Address, parseAddress } from '../base/address.js';
import type { Host, Values } from './entry.js';

/** There are none if the settings do not name the host and it has no default. */
export function addressesOf(
  { settings: names = [], defaults = [], from }: Host,
  settings: Values,
): Address[] {
  const configured = names.map((name) => settings[name]).find(Boolean);
  const values = configured ? [configured] : defaults;
  return values.map((value) => parseAddress(from ? from(value) : value, 'The configuration'));
}

/** Whether a host is in one of B2C Commerce's own domains, whoever's instance it is. */
export function isB2cDomain(host: string): boolean {
  return /\.(demandware\.(net|com)|commercecloud\.salesforce\.com|mobify\.com)$/.test(host);
}
