// Checks all that a sandbox needs. No check depends on another's success, and none changes anything.
import { Failure, attempt } from '../../base/errors.js';
import { CREDENTIALS } from '../../catalog/entries.js';
import { clientCertificate, jwtKey } from '../../proxy/secrets/keys.js';
import { ADD_A_CREDENTIAL } from '../../config/sandbox-env.js';
import { sandboxName } from '../../config/sandbox-name.js';
import { checkGit } from './git.js';
import { checkProxy } from './proxy.js';
import { type Check, failed } from './check.js';
import { previewSandbox } from '../preview.js';
import { REMEMBERED } from '../../sandbox/level.js';
import type { Inventory, ManageChoices } from '../../sandbox/backend.js';
import type { Sandbox } from '../../sandbox/model.js';
import { checkState } from './state.js';
import { ofChosenInstance, readInstances, takeInventory } from '../inventory.js';
import { checkBackends } from './backends.js';

function checkConfiguration({ chosen, faults }: Inventory, sandbox: Sandbox | Failure): Check {
  if (chosen instanceof Failure) throw chosen;
  if (sandbox instanceof Failure) throw sandbox;
  // Each throws if its key file is no good.
  clientCertificate(chosen);
  jwtKey(chosen);
  const { logins } = sandbox.policy.input;
  if (logins.length === 0) {
    throw new Failure(
      [`No B2C credential is configured in ${chosen.projectDirectory}.`, ...chosen.warnings].join('\n'),
      ADD_A_CREDENTIAL,
    );
  }
  const subject = [chosen.name, chosen.settings.hostname].filter(Boolean).join(', ') || sandboxName(chosen);
  const titles = CREDENTIALS.filter(({ login }) => logins.includes(login)).map(
    ({ shortTitle, title }) => shortTitle ?? title,
  );
  const summary = `${subject}: ${titles.join(', ')}.`;
  const warnings = [...sandbox.warnings, ...[...faults.values()].map(({ message }) => message)];
  if (warnings.length === 0) return { name: 'configuration', status: 'ok', detail: summary };
  const fix = 'Change the settings named here; docs/configuration.md describes each.';
  return { name: 'configuration', status: 'warning', detail: [summary, ...warnings].join('\n'), fix };
}

function checkLevel(inventory: Inventory, sandbox: Sandbox | Failure): Check {
  if (sandbox instanceof Failure)
    return {
      name: 'level',
      status: 'skipped',
      detail: 'The configuration cannot be read.',
      fix: 'Mend the configuration first.',
    };
  const { level } = sandbox.policy.input;
  if (sandbox.levelSource && sandbox.levelSource !== REMEMBERED)
    return { name: 'level', status: 'ok', detail: `${level}.` };
  const kept = ofChosenInstance(inventory).filter((trace) => trace.level && trace.level !== 'NONE');
  const remembered = [...new Set(kept.map((trace) => `${trace.level} for ${trace.name}`))];
  if (remembered.length > 0)
    return { name: 'level', status: 'ok', detail: `Remembered: ${remembered.join(', ')}.` };
  return {
    name: 'level',
    status: 'warning',
    detail: 'No safety level is configured, so it is NONE and an agent may delete.',
    fix: 'Add "safety": {"level": "READ_ONLY"} to dw.json, or pass --safety-level.',
  };
}

export async function diagnose(flags: ManageChoices): Promise<Check[]> {
  const taken = attempt(() => takeInventory(flags));
  // A damaged record or a wrong folder must not hide the other checks.
  const inventory: Inventory =
    taken instanceof Failure
      ? { ...readInstances(flags), chosen: taken, project: process.cwd(), traces: [] }
      : taken;
  const { chosen } = inventory;
  const sandbox = chosen instanceof Failure ? chosen : attempt(() => previewSandbox(chosen, flags));
  const configuration = attempt(() => checkConfiguration(inventory, sandbox));
  const [git, backends, proxy] = await Promise.all([
    checkGit(inventory).catch((error: unknown): Check => ({
      ...failed('git', error),
      status: 'warning',
    })),
    checkBackends(inventory),
    checkProxy(sandbox instanceof Failure ? [] : sandbox.policy.addresses),
  ]);
  return [
    configuration instanceof Failure ? failed('configuration', configuration) : configuration,
    checkLevel(inventory, sandbox),
    git,
    ...proxy,
    ...backends,
    await checkState(),
  ];
}
