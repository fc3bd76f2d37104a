// Checks all that a sandbox needs. No check depends on another's success, and none changes anything.
import { Failure, attempt } from '../../base/errors.js';
import { CREDENTIALS } from '../../catalog/entries.js';
import { canWithholdDelete, confinementProblem } from '../../confine/requirements.js';
import { clientCertificate, jwtKey } from '../../proxy/secrets/keys.js';
import { OpenShell } from '../../openshell/gateway/client.js';
import { checkEngine, checkGateway, checkVersion } from '../../openshell/gateway/preflight.js';
import { ADD_A_CREDENTIAL } from '../../config/sandbox-env.js';
import { sandboxName } from '../../config/sandbox-name.js';
import { checkGit } from './git.js';
import { checkProxy } from './proxy.js';
import { type Check, check, failed } from './check.js';
import { previewSandbox } from '../preview.js';
import { REMEMBERED } from '../../sandbox/level.js';
import { hasOpenShell, secretsIn } from '../../openshell/status/gateways.js';
import { type Known, knownOf } from '../../openshell/status/known.js';
import type { Inventory, ManageChoices } from '../../sandbox/backend.js';
import type { Sandbox } from '../../sandbox/model.js';
import { checkState } from './state.js';
import { ofChosenInstance, readInstances, takeInventory } from '../inventory.js';
import { requireManualApproval } from '../../openshell/gateway/enforcement.js';
import { type Place, placeKey } from '../../openshell/gateway/place.js';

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

async function checkOpenShell(inventory: Inventory, setUp: Known[]): Promise<Check[]> {
  const secrets = secretsIn(inventory);
  const places = setUp.length > 0 ? setUp.map(({ place }) => place) : [inventory.choices];
  const gateways = [...new Map(places.map((place) => [placeKey(place), place])).values()];
  const askGateway = async (place: Place): Promise<Check> => {
    if (!hasOpenShell())
      return {
        name: 'gateway',
        status: 'skipped',
        detail: 'There is no openshell to ask.',
        fix: 'Install OpenShell first.',
      };
    return check('gateway', async () => {
      const client = new OpenShell(place, secrets);
      const { remote } = await checkGateway(client);
      const notes = [`${place.gateway ?? 'The active gateway'} is connected.`];
      if (remote) notes.push('It is on another machine, so setup needs --push or --image.');
      await requireManualApproval(client, undefined, { warn: (note) => notes.push(note) });
      return notes.join(' ');
    });
  };
  return Promise.all([
    check('docker', () => checkEngine('docker', secrets).then(() => 'The engine answers.')),
    check('openshell', async () => `${await checkVersion(new OpenShell({}, secrets))}.`),
    ...gateways.map(askGateway),
  ]);
}

function checkEmbedded(): Check[] {
  const problem = confinementProblem();
  const tool = process.platform === 'darwin' ? 'macOS has sandbox-exec.' : 'bubblewrap starts a sandbox.';
  const embedded: Check = problem
    ? failed('embedded', problem)
    : { name: 'embedded', status: 'ok', detail: tool };
  if (process.platform !== 'linux') return [embedded];
  if (canWithholdDelete())
    return [
      embedded,
      { name: 'landlock', status: 'ok', detail: '`mcp run` can grant write without delete.' },
    ];
  const detail = 'Without Landlock, `mcp run` cannot grant write without delete.';
  return [
    embedded,
    {
      name: 'landlock',
      status: 'warning',
      detail,
      fix: 'Install Perl, and use Linux 5.13 or later with Landlock turned on.',
    },
  ];
}

function excused(checks: Check[], reason: string): Check[] {
  return checks.map((each) =>
    each.status === 'failed' ? { ...each, status: 'warning', detail: `${each.detail}\n${reason}` } : each,
  );
}

/** One kind of sandbox is enough: the other's faults are only warnings, unless it is in use. */
function weigh(
  openshell: Check[],
  embedded: Check[],
  { traces, choices }: Inventory,
  setUp: Known[],
): Check[] {
  const works = (checks: Check[]): boolean => checks.every(({ status }) => status !== 'failed');
  const buildsNothing = setUp.length > 0 && setUp.every(({ agreed }) => agreed?.options.image);
  const needed = openshell.flatMap((each) =>
    each.name === 'docker' && buildsNothing
      ? excused([each], "This project's sandboxes use --image, which builds nothing.")
      : each,
  );
  const usesOpenShell = hasOpenShell() || setUp.length > 0 || placeKey(choices) !== '';
  const usesEmbedded = traces.some(({ backend, exists }) => backend === 'embedded' && exists);
  return [
    ...(works(embedded) && !usesOpenShell ? excused(needed, '`b2c agent run` works without it.') : needed),
    ...(works(needed) && !usesEmbedded
      ? excused(embedded, '`b2c setup openshell` works without it.')
      : embedded),
  ];
}

export async function diagnose(flags: ManageChoices): Promise<Check[]> {
  const taken = attempt(() => takeInventory(flags));
  // A damaged record or a wrong folder must not hide the other checks.
  const inventory: Inventory =
    taken instanceof Failure
      ? { ...readInstances(flags), chosen: taken, project: process.cwd(), traces: [] }
      : taken;
  const { chosen, project, traces } = inventory;
  const sandbox = chosen instanceof Failure ? chosen : attempt(() => previewSandbox(chosen, flags));
  const configuration = attempt(() => checkConfiguration(inventory, sandbox));
  const setUp = traces
    .filter(({ backend, exists }) => backend === 'openshell' && exists)
    .map(({ name }) => knownOf(project, name, flags));
  const [git, openshell, proxy] = await Promise.all([
    checkGit(inventory).catch((error: unknown): Check => ({
      ...failed('git', error),
      status: 'warning',
    })),
    checkOpenShell(inventory, setUp),
    checkProxy(sandbox instanceof Failure ? [] : sandbox.policy.addresses),
  ]);
  return [
    configuration instanceof Failure ? failed('configuration', configuration) : configuration,
    checkLevel(inventory, sandbox),
    git,
    ...proxy,
    ...weigh(openshell, checkEmbedded(), inventory, setUp),
    await checkState(),
  ];
}
