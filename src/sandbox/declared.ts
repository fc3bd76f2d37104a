// What the user's own hosts and agents need before a sandbox gets them.
import { formatAddress, hostAndPort, isAmong, parseAddress, sameAddress } from '../base/address.js';
import { UsageError } from '../base/errors.js';
import { isLooser } from '../base/levels.js';
import { CODING_AGENTS } from '../catalog/agents/built-in.js';
import { isB2cDomain } from '../catalog/hosts.js';
import { servicesOf } from '../catalog/services.js';
import type { Instance } from '../config/types.js';
import { appliesTo, hostLimit } from '../policy/limits/ceilings.js';
import type { PolicyInput } from '../policy/model.js';
import { aboveLimit } from './limits.js';

const MAKERS = CODING_AGENTS.map(({ model }) => parseAddress(model.url, 'A model'));

/** A model is open at every level, so it must not be a way to an instance, or past the limit on extra hosts. */
export function refuseStrayModel({ model, settings, ceilings = [], otherCeilings = [] }: PolicyInput): void {
  for (const endpoint of model?.endpoints.filter((each) => !isAmong(each, MAKERS)) ?? []) {
    const name = formatAddress(endpoint);
    const isInstance =
      isB2cDomain(endpoint.host) ||
      servicesOf(settings).some(({ addresses }) => isAmong(endpoint, addresses)) ||
      [...ceilings, ...otherCeilings].some(
        ({ instances }) =>
          instances &&
          appliesTo({ instances: instances.filter((each) => each !== '*') }, [
            endpoint.host,
            hostAndPort(endpoint),
          ]),
      );
    if (isInstance)
      throw new UsageError(
        `The model cannot be at ${name}, which is a B2C host or one that a limit names under instances.`,
        "Correct the agent's URL.",
      );
    const limit = hostLimit(ceilings, endpoint);
    if (limit)
      throw aboveLimit(
        `The model at ${name}`,
        limit.value.length > 0 ? `only ${limit.value.join(', ')}` : 'no extra host',
        limit.source,
      );
  }
}

/** What the project's guardrails.yaml opens, and the user has not yet agreed to. */
export function declaredQuestions(last: PolicyInput | undefined, next: PolicyInput): string[] {
  const asksOf = (input?: PolicyInput): string[] => [...(input?.asks ?? []), ...(input?.model?.asks ?? [])];
  const agreed = new Set(asksOf(last));
  const added = [...new Set(asksOf(next))].filter((ask) => !agreed.has(ask));
  // With the entry that set its level gone, a host that is still open takes the sandbox's.
  const loosened = (last?.ownHosts ?? []).flatMap(({ level, ...address }) => {
    const own = next.ownHosts?.find((host) => sameAddress(host, address));
    const isOpen = own ?? isAmong(address, next.extraHosts);
    const wasProjects = last?.asks?.includes(`opens ${formatAddress(address)} at ${level}`);
    return level && wasProjects && isOpen && !own?.level && isLooser(next.level, level)
      ? `no longer holds ${formatAddress(address)} at ${level}`
      : [];
  });
  return [...added, ...loosened].map((ask) => `.openshell/guardrails.yaml ${ask}`);
}

/** The secrets of the hosts that this sandbox has, as far as they are set. */
export function ownSecretsOf(
  { declared }: Instance,
  { ownHosts = [] }: PolicyInput,
): { variable: string; value?: string }[] {
  const variables = new Set(ownHosts.flatMap(({ secrets }) => secrets.map(({ variable }) => variable)));
  return [...variables].map((variable) => ({ variable, value: declared.secrets[variable] }));
}
