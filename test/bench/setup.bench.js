import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { standIns } from '../support/stand-ins.js';
import { B2C, BARE_NODE, peakMemory, scratchFolder, timeCommand, timeCommands } from './measure.js';

const SETUP = [...B2C, 'setup', 'openshell', '--safety-level', 'READ_ONLY'];

/** A project with this many instances, each with all three secrets, and an empty stand-in gateway. */
function project(instances) {
  const root = scratchFolder();
  const configs = Array.from({ length: instances }, (_, index) => ({
    name: `dev${index}`,
    active: index === 0,
    hostname: `abcd-${String(index).padStart(3, '0')}.dx.commercecloud.salesforce.com`,
    'short-code': 'kv7kzm78',
    ...{ 'client-id': 'client', 'client-secret': 'example-secret', 'mrt-api-key': 'example-key' },
    ...{ username: 'dev@example.com', password: 'example-password' },
  }));
  writeFileSync(join(root, 'dw.json'), JSON.stringify({ configs }));
  const env = { PATH: process.env.PATH, HOME: root };
  standIns({ root, env });
  return { cwd: root, env };
}

function scaling(what, ...flags) {
  const [ten, hundred] = [10, 100].map((size) =>
    timeCommand([...SETUP, '--all-instances', ...flags], project(size)),
  );
  return {
    what: `${what}, 100 instances against 10`,
    measured: `${(hundred / ten).toFixed(1)}x (${(hundred / 1000).toFixed(1)} s and ${(ten / 1000).toFixed(1)} s)`,
    target: 'at most 10x',
    ok: hundred <= 10 * ten,
  };
}

export default async function benchmark() {
  const [dryRun, options] = [[...SETUP, '--dry-run'], project(3)];
  const [bare, dry] = timeCommands([BARE_NODE, dryRun], options);
  const memory = peakMemory(dryRun, options);
  return [
    {
      what: 'dry run against a bare Node start',
      measured: `${(dry / bare).toFixed(1)}x (${dry.toFixed(0)} ms)`,
      target: 'at most 2.5x',
      ok: dry <= 2.5 * bare,
    },
    {
      what: 'dry run, peak memory',
      measured: `${memory.toFixed(0)} MB`,
      target: 'under 100 MB',
      ok: memory < 100,
    },
    scaling('dry run', '--dry-run'),
    scaling('set-up on stand-ins'),
  ];
}
