import { isLoopback } from '../../base/address.js';

/** Why OpenShell never connects to this host, whatever its policy says. Addresses are as the URL parser spells them. */
export function unreachableReason(host: string): string | undefined {
  if (isLoopback(host)) return 'it is a loopback address';
  if (/^(169\.254\.[\d.]+|fe[89ab].:.*|::ffff:a9fe:.*)$/.test(host)) return 'it is a link-local address';
  if (/^(0\.0\.0\.0|::|::ffff:0:0)$/.test(host)) return 'it is the unspecified address';
  return undefined;
}
