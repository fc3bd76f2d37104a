import { join, relative, sep } from 'node:path';
import { PROVIDER_KINDS } from '../../catalog/providers.js';
import type { Instance } from '../../config/types.js';
import { UsageError } from '../../base/errors.js';
import { withLock } from '../../base/host/lock.js';
import { sha256 } from '../../base/host/records.js';
import { isLooser, strictest } from '../../base/levels.js';
import { cachePath } from '../../base/host/state.js';
import { possibleSettings } from '../wanted/agent.js';
import type * as EditedPolicy from './edited-policy.js';
import {
  type Files,
  type Folder,
  POLICY_FILE,
  backUpPolicy,
  folderPath,
  policyDigest,
  readFolder,
  writeFolder,
} from './folder.js';
import { type SetupChoices, chooseOptions } from '../wanted/options.js';
import { profileFile, profileText } from './providers.js';
import { type Agreed, readAgreed } from '../records.js';
import { lastTeamLimits } from '../../sandbox/team-limits.js';
import { setupScript } from './script.js';
import { INSTANCE_FILE, type Wanted, wantedSandbox } from '../wanted/wanted.js';
import type { Remembered } from '../../sandbox/model.js';

export interface Generated {
  wanted: Wanted;
  directory: string;
  /** The folder as commands name it: from the working directory. */
  folder: string;
  files: Files;
}

function shown(path: string): string {
  return relative('.', path).replace(/^(?=-|$)/, `.${sep}`);
}

/** The state folder steps in for a sandbox.json that is gone, so that losing it loosens nothing. */
export function rememberedSetup(agreed: Agreed | undefined, { options, origin }: Folder): Remembered {
  const foreignLevel = !options && origin.level !== 'NONE' ? origin.level : undefined;
  const level = options?.safetyLevel ?? strictest(agreed?.options.safetyLevel, foreignLevel);
  const customerData = options?.customerData ?? agreed?.options.customerData;
  return { level, customerData, agreed: agreed?.input };
}

/** Whether the folder's policy stays. One that equals the generated policy is no edit, whatever sandbox.json says. */
function keptPolicy({ editedPolicy }: Folder, wanted: Wanted): string | undefined {
  return editedPolicy !== undefined && policyDigest(editedPolicy) !== policyDigest(wanted.policy.text)
    ? editedPolicy
    : undefined;
}

/** What the configuration, the flags and the folder ask for together. It writes nothing. */
export function wantedFor(
  instance: Instance,
  name: string,
  flags: SetupChoices,
  folder: Folder,
  edits?: typeof EditedPolicy,
): Wanted {
  const agreed = readAgreed(instance.projectDirectory, name);
  const { options, warnings } = chooseOptions(folder.options ?? agreed?.options, flags, instance);
  const remembered = { ...rememberedSetup(agreed, folder), teamLimits: lastTeamLimits(instance) };
  const generated = wantedSandbox(instance, remembered, { ...flags, name }, options);
  generated.warnings.push(...warnings);
  const kept = keptPolicy(folder, generated);
  if (kept === undefined || flags.force || !edits) return generated;
  const file = shown(join(folder.path, POLICY_FILE));
  const edited = edits.withEditedPolicy(generated, instance, kept, file);
  if (isLooser(folder.origin.level, generated.level)) {
    throw new UsageError(
      `${file} was edited and began at the level ${folder.origin.level}, so it would not enforce ${generated.level}.`,
      'Use --force to regenerate it. The edited file is kept as a backup.',
    );
  }
  return edited;
}

function filesOf(wanted: Wanted, instance: Instance): Files {
  return {
    Dockerfile: wanted.image.build?.dockerfile,
    '.dockerignore': wanted.image.build && '# The image needs no file from here.\n*\n',
    ...Object.fromEntries(PROVIDER_KINDS.map((kind) => [profileFile(kind), undefined])),
    ...Object.fromEntries(wanted.providers.map((provider) => [profileFile(provider), profileText(provider)])),
    ...Object.fromEntries(possibleSettings().map((file) => [file, undefined])),
    ...Object.fromEntries(wanted.agent?.settings.map(({ file, content }) => [file, content]) ?? []),
    [INSTANCE_FILE]: wanted.cliFiles['dw.json'],
    npmrc: wanted.cliFiles.npmrc,
    'safety.json': wanted.cliFiles['safety.json'],
    'setup.sh': setupScript(wanted, instance),
  };
}

function write(instance: Instance, wanted: Wanted, folder: Folder): Generated {
  const { policy, level, options } = wanted;
  const others = filesOf(wanted, instance);
  const files = { ...others, [POLICY_FILE]: policy.text };
  const replaced = policy.edited ? undefined : keptPolicy(folder, wanted);
  if (replaced !== undefined) {
    wanted.warnings.push(`The edited policy is now ${shown(backUpPolicy(folder.path, replaced))}.`);
  }
  if (policy.edited) writeFolder(folder, others, options, folder.origin);
  else writeFolder(folder, files, options, { level, sha256: [policyDigest(policy.text)] });
  return { wanted, directory: folder.path, folder: shown(folder.path), files };
}

/** Writes .openshell/<name>/. It needs neither Docker nor OpenShell. */
export async function generate(instance: Instance, name: string, flags: SetupChoices): Promise<Generated> {
  const path = folderPath(instance.projectDirectory, name);
  const attempt = (edits?: typeof EditedPolicy): Promise<Generated | undefined> =>
    withLock(cachePath('locks', sha256(path).slice(0, 32)), () => {
      const folder = readFolder(path);
      if (folder.editedPolicy !== undefined && !edits) return undefined;
      return write(instance, wantedFor(instance, name, flags, folder, edits), folder);
    });
  return (await attempt()) ?? ((await attempt(await import('./edited-policy.js'))) as Generated);
}
