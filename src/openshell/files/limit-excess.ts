// Holds a policy that we did not just generate, an edited or a live one, to the limits.
import { isDeepStrictEqual } from 'node:util';
import { excessOver } from '../../policy/limits/excess.js';
import { type PolicyDocument, endpointsOf } from '../../policy/openshell/document.js';
import { AboveLimit } from '../../sandbox/limits.js';
import { BROKER_HOST, brokerPorts } from '../broker/route.js';
import type { Wanted } from '../wanted/wanted.js';

const EXAMPLES = 3;

/** The way to the broker is no excess: the broker enforces the limits itself. */
export function excessOf(
  { name, access }: Pick<Wanted, 'name' | 'access'>,
  document: PolicyDocument,
): string[] {
  const broker = brokerPorts(name).map((port) => ({ host: BROKER_HOST, port }));
  return excessOver(access.input, document, broker).slice(0, EXAMPLES);
}

/** The rules for the hosts that an edit has touched. The others need no check, which could find them too complex. */
function editedPart(document: PolicyDocument, generated: PolicyDocument): PolicyDocument {
  const rules = Object.entries(document.network_policies ?? {});
  const hostsOf = (key: string): (string | undefined)[] =>
    endpointsOf(document).flatMap((placed) =>
      placed.key === key ? [placed.endpoint.host?.toLowerCase()] : [],
    );
  const isEdited = (key: string): boolean =>
    !isDeepStrictEqual(document.network_policies?.[key], generated.network_policies?.[key]);
  const touched = rules.flatMap(([key]) => (isEdited(key) ? hostsOf(key) : []));
  const kept = rules.filter(([key]) => hostsOf(key).some((host) => touched.includes(host)));
  return { ...document, network_policies: Object.fromEntries(kept) };
}

export function requireWithinLimits(wanted: Wanted, document: PolicyDocument, file: string): void {
  const excess = excessOf(wanted, editedPart(document, wanted.generated));
  if (excess.length === 0) return;
  throw new AboveLimit(
    [`${file} was edited, and exceeds a limit.`, ...excess].join('\n'),
    'Take that out of it, or regenerate it with --force. The edited file is then kept as a backup.',
  );
}
