// The programs that each kind of sandbox needs.
import { canWithholdDelete, confinementProblem } from '../../confine/requirements.js';
import { OpenShell } from '../../openshell/gateway/client.js';
import { requireManualApproval } from '../../openshell/gateway/enforcement.js';
import { checkEngine, checkGateway, checkVersion } from '../../openshell/gateway/preflight.js';
import { hasOpenShell, secretsIn } from '../../openshell/status/gateways.js';
import { type Known, knownOf } from '../../openshell/status/known.js';
import type { Inventory } from '../../sandbox/backend.js';
import { type Check, check, failed } from './check.js';
import { type Place, placeKey } from '../../openshell/gateway/place.js';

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
export async function checkBackends(inventory: Inventory): Promise<Check[]> {
  const { project, traces, choices } = inventory;
  const setUp = traces
    .filter(({ backend, exists }) => backend === 'openshell' && exists)
    .map(({ name }) => knownOf(project, name, choices));
  const openshell = await checkOpenShell(inventory, setUp);
  const embedded = checkEmbedded();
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
