// Project files are not trusted: what they change, and no flag of this run asks for, needs the user's consent.
import { formatAddress, isAmong, parseAddress, sameAddress } from '../../base/address.js';
import { isB2cDomain } from '../../catalog/hosts.js';
import type { Instance } from '../../config/types.js';
import { formatDiff } from '../../policy/explain/changes.js';
import { type PolicyDiff, diffPolicies } from '../../policy/openshell/diff/diff.js';
import { parsePolicy } from '../../policy/openshell/parse/parse.js';
import { secretBindings } from '../../policy/secrets.js';
import { networkDiff, sameNetwork } from '../gateway/live-policy.js';
import type { SetupChoices } from '../wanted/options.js';
import type { Live } from './plan.js';
import { type Agreed, type Applied, listAgreed } from '../records.js';
import { type Wanted, wantedSandbox } from '../wanted/wanted.js';

export interface Change {
  instance: Instance;
  flags: SetupChoices;
  wanted: Wanted;
  agreed?: Agreed;
  live?: Live;
  applied: Partial<Applied>;
}

/** The options that say where secrets go, or which programs get to use them. */
const GUARDED_OPTIONS = {
  gateway: 'The gateway',
  workspace: 'The workspace',
  image: 'The image',
  push: 'The repository',
} as const;

function widenings(diff: PolicyDiff, { verbose }: SetupChoices): string[] {
  return formatDiff({ ...diff, narrowed: [] }, verbose);
}

function changedInput({ flags, wanted, agreed }: Change): string[] {
  const firstAgent = agreed || flags.agent ? undefined : wanted.agent;
  const firstHosts = agreed ? [] : unaskedHosts(wanted, flags);
  return [
    ...wanted.sandbox.questions,
    ...firstHosts.map((host) => `sandbox.json adds the host ${host}`),
    ...(firstAgent
      ? [`sandbox.json adds ${firstAgent.title}, for which ${firstAgent.login.env} would be stored`]
      : []),
  ];
}

function unaskedHosts({ options }: Wanted, flags: SetupChoices): string[] {
  const asked = (flags.allowHost ?? []).map(formatAddress);
  return options.allowHosts.filter((host) => !asked.includes(host));
}

/**
 * A planted .env can rename a sandbox that no flag names, and so make any run a first one. If the project has other
 * sandboxes, a secret therefore goes unasked only to the instance, to Salesforce, or where one of those sends it.
 */
function strangeHosts({ instance, flags, wanted, agreed }: Change): string[] {
  if (agreed || flags.name || flags.instance || flags.allInstances) return [];
  const named = [instance.settings.hostname, flags.accountManagerHost, flags.webdavServer, flags.cloudOrigin];
  const expected = named.flatMap((host) => (host ? parseAddress(host, 'A host') : []));
  const strange = wanted.access.secrets.filter(
    (secret) => !isB2cDomain(secret.host) && !isAmong(secret, [...expected, ...instance.declared.hosts]),
  );
  const others = strange.length > 0 ? listAgreed(instance.projectDirectory) : [];
  if (others.length === 0) return [];
  const known = others.flatMap(({ input }) => secretBindings(input));
  const lines = strange
    .filter(
      (secret) => !known.some((other) => other.variable === secret.variable && sameAddress(other, secret)),
    )
    .map(
      (secret) =>
        `${secret.variable} would go to ${formatAddress(secret)}, unlike in this project's other sandboxes`,
    );
  return [...new Set(lines)];
}

function changedOptions({ flags, wanted, agreed }: Change): string[] {
  return (Object.keys(GUARDED_OPTIONS) as (keyof typeof GUARDED_OPTIONS)[]).flatMap((key) => {
    const [was, is] = [agreed?.options[key], wanted.options[key]];
    const isFromShell = key === 'workspace' && was === undefined && is === process.env.OPENSHELL_WORKSPACE;
    if (flags[key] !== undefined || was === is || isFromShell) return [];
    return `${GUARDED_OPTIONS[key]} is ${is ?? 'the default one'} in sandbox.json, not ${was ?? 'the default one'}`;
  });
}

function droppedBroker({ flags, wanted, agreed }: Change): string[] {
  const isDropped = agreed?.options.broker && !wanted.options.broker && flags.broker === undefined;
  return isDropped ? ['sandbox.json turns the broker off, so the gateway would store the B2C secrets'] : [];
}

/** What an edit allows beyond the policy last agreed to, or what the loss of an edit does. */
function editedWidenings({ flags, wanted, agreed }: Change): string[] {
  const { edited, text, document } = wanted.policy;
  if (text === agreed?.policy || !(edited || (agreed?.edited && !flags.force))) return [];
  const last = agreed ? parsePolicy(agreed.policy, 'The last policy') : wanted.generated;
  return widenings(diffPolicies(last, document), flags);
}

/** For a live policy that this project did not set: what we would add to it, less all that the flags could explain. */
function liveWidenings({ instance, flags, wanted, agreed, live, applied }: Change): string[] {
  if (!live?.policy || live.hasWantedPolicy) return [];
  const ours = agreed && applied.projectDirectory === instance.projectDirectory && applied.policy;
  if (ours && sameNetwork(live.policy, parsePolicy(ours, 'The last policy'))) return [];
  const { options } = wanted;
  const unasked = wanted.policy.edited
    ? wanted
    : wantedSandbox(
        instance,
        {
          level: flags.safetyLevel ? 'READ_ONLY' : wanted.level,
          customerData: flags.customerData ? 'block' : options.customerData,
        },
        { name: wanted.name },
        {
          ...options,
          allowHosts: unaskedHosts(wanted, flags),
          agent: flags.agent ? undefined : options.agent,
          image: flags.image ? undefined : options.image,
        },
      );
  return widenings(networkDiff(live.policy, unasked.policy.document), flags);
}

/** The lines to show before asking. None means that there is nothing to ask. */
export function needsConsent(change: Change): string[] {
  const lines = [
    ...changedInput(change),
    ...strangeHosts(change),
    ...changedOptions(change),
    ...droppedBroker(change),
    ...editedWidenings(change),
  ];
  return lines.length > 0 ? lines : liveWidenings(change);
}

/** How the policy of a live sandbox is about to change. */
export function liveDifference({ wanted, live, flags }: Change): string[] {
  if (!live?.policy || live.hasWantedPolicy) return [];
  return formatDiff(networkDiff(live.policy, wanted.policy.document), flags.verbose);
}
