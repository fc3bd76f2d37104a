// What setup would do to a sandbox, said as what has drifted.
import { needsRebuild } from '../plan/drift.js';
import { isFirstReleaseBuild } from '../plan/first-release.js';
import { networkDiff, sameNetwork } from '../gateway/live-policy.js';
import { isUsable } from '../gateway/phases.js';
import { EMPTY_GATEWAY, type Live, plan } from '../plan/plan.js';
import type { Applied } from '../records.js';
import type { Step } from '../plan/step.js';
import type { Wanted } from '../wanted/wanted.js';
import { formatDiff } from '../../policy/explain/changes.js';
import { parsePolicy } from '../../policy/openshell/parse/parse.js';
import type { Drift, SandboxStatus } from '../../sandbox/backend.js';

export interface Comparison {
  wanted: Wanted;
  live: Live;
  applied: Applied;
  /** Of the configured secrets, by variable. */
  fingerprints: Record<string, string>;
  /** The command that applies the configuration to this sandbox. */
  setup: string;
}

function policyDrift({ wanted, live: { policy }, applied, setup }: Comparison): Drift[] {
  if (!policy) return [{ kind: 'policy', what: 'The policy on the gateway cannot be read.', fix: setup }];
  if (sameNetwork(policy, wanted.policy.document)) return [];
  const wasChanged = applied.policy && !sameNetwork(policy, parsePolicy(applied.policy, 'The last policy'));
  const source = wanted.policy.edited ? 'the edited policy.yaml' : `the configuration, at ${wanted.level}`;
  const what = wasChanged ? 'The policy was changed on the gateway.' : `The policy differs from ${source}.`;
  return [
    { kind: 'policy', what, fix: setup, changes: formatDiff(networkDiff(policy, wanted.policy.document)) },
  ];
}

function stepDrift({ kind, secret, after }: Step, comparison: Comparison): Drift[] {
  const { applied, setup: fix } = comparison;
  // What setup.sh or another machine stored is unknown here, which is not the same as different.
  const wasMadeHere = applied.env !== undefined;
  if (kind === 'set-policy') return policyDrift(comparison);
  if (kind === 'create-provider')
    return [{ kind: 'secret', what: `${secret} is configured, but the sandbox does not have it.`, fix }];
  if (kind === 'update-provider' && (wasMadeHere || applied[`secret:${secret}`]))
    return [
      { kind: 'secret', what: `${secret} differs from the secret that was stored on the gateway.`, fix },
    ];
  if (after?.safety && (wasMadeHere || applied.safety))
    return [{ kind: 'settings', what: 'The safety.json inside is out of date.', fix }];
  if (after?.dwJson && applied.dwJson)
    return [{ kind: 'settings', what: 'The dw.json inside is out of date.', fix }];
  if (after?.agentSettings && applied.agentSettings)
    return [{ kind: 'settings', what: "The coding agent's settings inside are out of date.", fix }];
  if (kind === 'set-ocsf' && wasMadeHere)
    return [
      {
        kind: 'settings',
        what: `OCSF export is ${applied.ocsf ? 'on' : 'off'}, unlike in sandbox.json.`,
        fix,
      },
    ];
  return [];
}

export function findDrift(comparison: Comparison): Pick<SandboxStatus, 'drift' | 'notes'> {
  const { wanted, live, applied, fingerprints, setup } = comparison;
  const rebuild = needsRebuild(wanted, live, applied).map(({ kind, what }): Drift => ({
    kind,
    what: `Only a rebuild can change ${what}.`,
    fix: `${setup} --recreate`,
  }));
  if (!isUsable(live.sandbox))
    return {
      drift: rebuild,
      notes: ['Its policy and secrets are compared only while it is ready or can be started.'],
    };

  const steps = plan(wanted, { ...EMPTY_GATEWAY, live, applied, fingerprints }, { folder: '.', owner: {} });
  const unknown = steps.flatMap((step) =>
    step.kind === 'update-provider' && stepDrift(step, comparison).length === 0 ? [step.secret] : [],
  );
  const notes = unknown.map(
    (secret) => `${secret} cannot be compared, as this machine did not store it. To store it: ${setup}`,
  );
  if (isFirstReleaseBuild(wanted, live.sandbox))
    notes.push(`Release 0.1.0 built it. For today's image and a writable /dev/shm, run: ${setup} --recreate`);
  return { drift: [...steps.flatMap((step) => stepDrift(step, comparison)), ...rebuild], notes };
}
