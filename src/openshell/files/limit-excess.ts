// Holds a policy that we did not just generate, an edited or a live one, to the limits.
import { excessOver } from '../../policy/limits/excess.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import { AboveLimit } from '../../sandbox/limits.js';
import { BROKER_HOST, brokerPorts } from '../broker/route.js';
import type { Wanted } from '../wanted.js';

const EXAMPLES = 3;

/** The way to the broker is no excess: the broker enforces the limits itself. */
export function excessOf(
  { name, access }: Pick<Wanted, 'name' | 'access'>,
  document: PolicyDocument,
): string[] {
  const broker = brokerPorts(name).map((port) => ({ host: BROKER_HOST, port }));
  return excessOver(access.input, document, broker).slice(0, EXAMPLES);
}

export function requireWithinLimits(wanted: Wanted, document: PolicyDocument, file: string): void {
  const excess = excessOf(wanted, document);
  if (excess.length === 0) return;
  throw new AboveLimit(
    [`${file} was edited, and exceeds a limit.`, ...excess].join('\n'),
    'Take that out of it, or regenerate it with --force. The edited file is then kept as a backup.',
  );
}
