// What must hold before a sandbox is set up for the broker, and before the broker serves it.
import { formatAddress } from '../../base/address.js';
import { Failure, UsageError } from '../../base/errors.js';
import type { Instance } from '../../config/types.js';
import { type PolicyDocument, endpointsOf } from '../../policy/openshell/document.js';
import { unrequestedChanges } from '../../sandbox/trust.js';
import type { Gateway } from '../gateway/preflight.js';
import type { Agreed } from '../records.js';
import type { Wanted } from '../wanted/wanted.js';
import { isBrokered } from './route.js';

export function requireLocalGateway({ options }: Wanted, { remote }: Pick<Gateway, 'remote'>): void {
  if (!options.broker || !remote) return;
  throw new UsageError(
    'The broker runs on this machine, and the gateway is on another, whose sandboxes cannot reach it.',
    'Choose a local gateway with --gateway, or do without the broker: --no-broker.',
  );
}

/** An edited policy must fit the mode. With the broker, it opens no B2C host itself. */
export function requireFittingPolicy(
  { options, access }: Wanted,
  document: PolicyDocument,
  file: string,
): void {
  const hint = 'Regenerate it with --force. The edited file is kept as a backup.';
  if (isBrokered(document) !== Boolean(options.broker))
    throw new UsageError(
      `${file} was edited, and is for a sandbox ${options.broker ? 'without' : 'with'} the broker.`,
      hint,
    );
  const hosts = endpointsOf(document).map(({ endpoint }) => endpoint.host?.toLowerCase() ?? '*');
  // A wildcard can stand for any labels, so what follows the last one decides.
  const covers = (pattern: string, host: string): boolean =>
    pattern.includes('*') ? host.endsWith(pattern.replace(/^.*\*/, '')) : pattern === host;
  const open = access.services
    .flatMap(({ addresses }) => addresses)
    .find(({ host }) => hosts.some((pattern) => covers(pattern, host)));
  if (options.broker && open)
    throw new UsageError(`${file} opens ${formatAddress(open)} past the broker.`, hint);
}

/**
 * The broker enforces the configuration as it is now, and project files are not trusted. So it serves only what
 * setup has agreed to, or less.
 */
export function requireAgreed(
  instance: Instance,
  wanted: Wanted,
  agreed: Agreed | undefined,
  fix: string,
): void {
  // The sandbox's own questions leave out what this run's flags ask for, which only setup can grant here.
  const changes = agreed?.options.broker
    ? [
        ...new Set([
          ...wanted.sandbox.questions,
          ...unrequestedChanges(agreed.input, wanted.access.input, {}, instance.packageJsonHosts),
        ]),
      ]
    : ['The broker has not been set up for it on this machine'];
  if (changes.length === 0) return;
  const lines = changes.map((change) => `  ${change}`);
  throw new Failure(
    [`The sandbox ${wanted.name} would get more than setup has agreed to. Nothing was run.`, ...lines].join(
      '\n',
    ),
    fix,
  );
}
