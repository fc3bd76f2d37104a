import { type Address, parseAddress } from '../../base/address.js';

/** The parser of a flag that can be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The same for a flag that takes a host. */
export function collectAddresses(flag: string): (text: string, earlier?: Address[]) => Address[] {
  return (text, earlier = []) => [...earlier, parseAddress(text, flag)];
}
