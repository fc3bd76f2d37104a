import { LABEL, buildLabels, environmentLabel, hasEnvironment } from '../gateway/labels.js';
import { firstReleaseLabels } from './first-release.js';
import type { Live } from './plan.js';
import { providersAmong } from '../files/providers.js';
import type { Applied } from '../records.js';
import type { Wanted } from '../wanted/wanted.js';

interface RebuildReason {
  kind: 'image' | 'environment' | 'policy' | 'secret';
  what: string;
}

/** How a live sandbox differs from the wanted one in what only a rebuild can change. */
export function needsRebuild(
  wanted: Wanted,
  { sandbox, attached }: Live,
  applied: Partial<Applied>,
): RebuildReason[] {
  const { image, env, policy, providers } = wanted;
  const builds = [buildLabels(image.reference, env, policy.document), firstReleaseLabels(wanted)];
  const differs = (label: string): boolean =>
    builds.every((labels) => sandbox.labels?.[label] !== labels[label]);
  const before =
    applied.env && environmentLabel(applied.env) === sandbox.labels?.[LABEL.env] ? applied.env : env;
  const variables = Object.keys({ ...before, ...env }).filter(
    (variable) => before[variable] !== env[variable] && variable !== 'SFCC_SAFETY_LEVEL',
  );
  const dropped = providersAmong(wanted.name, attached).filter(
    ({ name }) => !providers.some((provider) => provider.name === name),
  );
  const reason = (kind: RebuildReason['kind'], what: string): RebuildReason => ({ kind, what });
  const named = variables.length > 0 ? ` (${variables.join(', ')})` : '';
  return [
    ...(differs(LABEL.image) ? [reason('image', `the image, which is now ${image.reference}`)] : []),
    ...(differs(LABEL.env) && !hasEnvironment(sandbox, env)
      ? [reason('environment', `the environment${named}`)]
      : []),
    ...(differs(LABEL.confinement)
      ? [reason('policy', "the policy's file system, Landlock or process settings")]
      : []),
    ...dropped.map(({ name }) =>
      reason('secret', `the provider ${name}, whose secret is no longer configured`),
    ),
  ];
}
