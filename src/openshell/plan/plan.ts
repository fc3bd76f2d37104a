// What is wanted and what the gateway has give a list of steps. A real run, the dry run and setup.sh all use it.
import { isDeepStrictEqual } from 'node:util';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import { sha256 } from '../../base/host/records.js';
import type { Sandbox } from '../gateway/client.js';
import { LABEL, type Labels, buildLabels, hasEnvironment, imageLabel } from '../gateway/labels.js';
import { isStopped, isUsable } from '../gateway/phases.js';
import { type Provider, providersAmong, profileText } from '../files/providers.js';
import type { StoredPolicy } from '../gateway/read-policy.js';
import type { Applied } from '../records.js';
import { buildImage, pullImage, pushImage } from './image-steps.js';
import type { Step } from './step.js';
import { GatewaySteps } from './steps.js';
import type { Wanted } from '../wanted/wanted.js';
import type { Engine } from '../gateway/programs.js';

export interface Profile {
  credentials?: { env_vars?: string[] }[];
  endpoints?: unknown[];
  resource_version?: number;
}

/** A sandbox of ours that exists. */
export interface Live extends StoredPolicy {
  sandbox: Sandbox;
  /** The names of its providers. */
  attached: string[];
  /** Whether its network rules are the wanted ones. */
  hasWantedPolicy: boolean;
}

export interface Observed {
  engine: Engine;
  hasImage: boolean;
  profiles: Record<string, Profile | undefined>;
  /** Which of the sandbox's possible providers exist. */
  providers: string[];
  live?: Live;
  applied: Partial<Applied>;
  /** The fingerprints of the secrets at hand, by variable. */
  fingerprints: Record<string, string>;
}

interface PlanOptions {
  /** Where the commands find the generated files. */
  folder: string;
  owner: Labels;
  recreate?: boolean;
  /** The stamp of the project, if it is to be uploaded. */
  upload?: string;
  /** The folder to download the live sandbox's files to. */
  saveTo?: string;
}

export const EMPTY_GATEWAY: Observed = {
  engine: 'docker',
  hasImage: false,
  profiles: {},
  providers: [],
  applied: {},
  fingerprints: {},
};

/**
 * Whether a sandbox is what a failed or interrupted create left behind. One that has loaded a policy has run,
 * so someone may have worked in it.
 */
export function isLeftover(sandbox: Sandbox, applied: Partial<Applied>): boolean {
  const neverRan = !sandbox.current_policy_version && !isStopped(sandbox);
  return applied.unfinished === true && neverRan && ['Provisioning', 'Error'].includes(sandbox.phase);
}

export function hasWantedImage(wanted: Wanted, { labels }: Sandbox): boolean {
  return labels?.[LABEL.image] === imageLabel(wanted.image.reference);
}

function imagePlan(wanted: Wanted, { engine, hasImage, live }: Observed, folder: string): Step[] {
  const { build, reference } = wanted.image;
  if (build) {
    const pushing = reference === build.tag ? [] : pushImage(build.tag, reference);
    return [...(hasImage ? [] : [buildImage(engine, build.tag, folder)]), ...pushing];
  }
  // A working sandbox goes only once the image that replaces it is known to exist.
  const unproven = live && isUsable(live.sandbox) && !hasImage && !hasWantedImage(wanted, live.sandbox);
  return unproven ? [pullImage(engine, reference)] : [];
}

/** Profiles are shared by all sandboxes, so one that serves is left alone, whoever imported it. */
function profilePlan(steps: GatewaySteps, provider: Provider, profile: Profile | undefined): Step[] {
  if (!profile) return [steps.importProfile(provider)];
  const declared = profile.credentials?.some((credential) =>
    credential.env_vars?.includes(provider.variable),
  );
  if (declared && !profile.endpoints?.length) return [];
  return [
    steps.updateProfile(provider, `${profileText(provider)}resource_version: ${profile.resource_version}\n`),
  ];
}

/**
 * Providers carry no labels. One that is not attached to our sandbox is therefore deleted and made anew, never updated:
 * the gateway refuses that if someone else's sandbox uses it, which an update would hand our secret to.
 */
function freshProviders(steps: GatewaySteps, providers: Provider[], observed: Observed): Step[] {
  return [
    ...providers
      .filter(({ name }) => observed.providers.includes(name))
      .map(({ name }) => steps.deleteProvider(name)),
    ...providers.map((provider) =>
      steps.storeSecret('create', provider, observed.fingerprints[provider.variable]),
    ),
  ];
}

/** With the broker, the gateway keeps no secret but those that OpenShell itself still puts in. */
function withdrawSecrets(
  steps: GatewaySteps,
  { name, providers }: Wanted,
  live: Live,
  observed: Observed,
): Step[] {
  return providersAmong(name, observed.providers)
    .filter((provider) => !providers.some((kept) => kept.name === provider.name))
    .flatMap((provider) => [
      ...(live.attached.includes(provider.name) ? [steps.detachProvider(provider)] : []),
      steps.deleteProvider(provider.name),
    ]);
}

/** A live sandbox refuses changes outside the network rules, so its other sections are carried over. */
export function withNetworkOf(wanted: PolicyDocument, live: PolicyDocument): PolicyDocument {
  const { filesystem_policy, landlock, process } = live;
  return JSON.parse(JSON.stringify({ ...wanted, filesystem_policy, landlock, process })) as PolicyDocument;
}

function policyPlan(steps: GatewaySteps, { policy }: Wanted, live: Live): Step[] {
  if (live.hasWantedPolicy && !live.unloaded) return [];
  const settable = withNetworkOf(policy.document, live.policy ?? policy.document);
  return [
    steps.setPolicy(
      policy.text,
      isDeepStrictEqual(settable, policy.document) ? undefined : JSON.stringify(settable),
    ),
  ];
}

/** safety.json comes last, as it blocks every command that does not find the dw.json. */
function cliFilesPlan(
  steps: GatewaySteps,
  { cliFiles, env }: Wanted,
  applied: Partial<Applied>,
  kept?: Live,
): Step[] {
  const [dwJson, safety] = [
    sha256(cliFiles['dw.json'] + (cliFiles.npmrc ?? '')),
    sha256(cliFiles['safety.json']),
  ];
  const lacksVariable =
    kept && !applied.dwJson && !applied.env?.SFCC_CONFIG && !hasEnvironment(kept.sandbox, env);
  return [
    ...(lacksVariable ? [steps.uploadDefaultConfig()] : []),
    ...(applied.dwJson === dwJson
      ? []
      : [...(cliFiles.npmrc ? [steps.uploadNpmrc()] : []), steps.uploadInstance(dwJson)]),
    ...(applied.safety === safety ? [] : [steps.uploadSafety(safety)]),
  ];
}

export function plan(
  wanted: Wanted,
  observed: Observed,
  { folder, owner, recreate, upload, saveTo }: PlanOptions,
): Step[] {
  const { name, providers, options, agent } = wanted;
  const { live, fingerprints } = observed;
  const steps = new GatewaySteps(name, options, folder);
  const inUse = live && !isLeftover(live.sandbox, observed.applied);
  const keeps = inUse && !recreate;
  const applied = keeps ? observed.applied : {};
  const attached = providers.filter((provider) => live?.attached.includes(provider.name));
  const added = providers.filter((provider) => !attached.includes(provider));
  const stale = attached.filter(
    ({ variable }) =>
      variable in fingerprints && (!keeps || applied[`secret:${variable}`] !== fingerprints[variable]),
  );

  const planned = keeps ? [] : imagePlan(wanted, observed, folder);
  planned.push(
    ...providers.flatMap((provider) => profilePlan(steps, provider, observed.profiles[provider.profile])),
  );
  planned.push(...freshProviders(steps, added, observed));
  if ((keeps || saveTo) && live && isStopped(live.sandbox)) planned.push(steps.start());
  // Before a rebuild too: only the gateway can prove the new policy good, and the old sandbox is there to try it.
  const isProven = live?.hasWantedPolicy && live.unloaded !== 'failed';
  if (live && (keeps || (live.sandbox.phase === 'Ready' && !isProven))) {
    planned.push(
      ...added.map((provider) => steps.attachProvider(provider)),
      ...policyPlan(steps, wanted, live),
    );
  }
  if (keeps && options.broker) planned.push(...withdrawSecrets(steps, wanted, live, observed));
  if (saveTo) planned.push(steps.download(saveTo));
  if (live && !keeps) planned.push(...(inUse ? [steps.syncLog()] : []), steps.deleteSandbox(live.sandbox));
  planned.push(
    ...stale.map((provider) => steps.storeSecret('update', provider, fingerprints[provider.variable])),
  );
  if (!keeps) {
    const unused = providersAmong(name, observed.providers).filter(
      (other) => !providers.some((kept) => kept.name === other.name),
    );
    const labels = { ...owner, ...buildLabels(wanted.image.reference, wanted.env, wanted.policy.document) };
    planned.push(
      ...unused.map((other) => steps.deleteProvider(other.name)),
      steps.createSandbox(wanted, labels, observed.engine),
    );
  }
  planned.push(...cliFilesPlan(steps, wanted, applied, keeps ? live : undefined));
  const settings = sha256(JSON.stringify(agent?.settings ?? []));
  if (agent && applied.agentSettings !== settings) planned.push(...steps.uploadSettings(agent, settings));
  if (upload) planned.push(steps.uploadProject(upload));
  if (!!options.ocsf !== !!applied.ocsf) planned.push(steps.setOcsf(!!options.ocsf));
  return planned;
}
