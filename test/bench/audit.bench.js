// Logs are made as a user's are, by `audit sync --from`. Appends are timed through the guard library.
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { B2C, median, peakMemory, scratchFolder, timeCommand, timeCommands } from './measure.js';

const HOST = 'abcd-001.dx.commercecloud.salesforce.com';
const SIZES = { small: 100_000, large: 1_000_000 };
const MEMORY_MB = 150;

/** One request in ten is denied and one in ten writes, each at a path of its own. */
function line(index) {
  const method = { 0: 'DELETE', 5: 'PUT' }[index % 10] ?? 'GET';
  const url = `http://${HOST}:443/on/demandware.servlet/webdav/Sites/Impex/${index}.xml`;
  const [verdict, reason] =
    method === 'DELETE' ? ['DENIED', ' [reason:not permitted by policy]'] : ['ALLOWED', ''];
  const time = (1793005200 + index / 4).toFixed(3);
  return `[${time}] [sandbox] [OCSF ] [ocsf] HTTP:${method} [INFO] ${verdict} ${method} ${url} [policy:b2c_instance engine:l7]${reason}\n`;
}

function makeLog(name, size, options) {
  const saved = join(options.cwd, 'saved.log');
  for (let start = 0; start < size; start += 10_000) {
    appendFileSync(saved, Array.from({ length: 10_000 }, (_, index) => line(start + index)).join(''));
  }
  timeCommand([...B2C, 'audit', 'sync', '--name', name, '--from', saved], options);
  rmSync(saved);
}

/** The median microseconds of a recorded call, for each log. The logs take turns. */
async function appendCosts(names) {
  const { SandboxContext, SandboxPolicy } = await import('../../dist/index.js');
  const contexts = names.map((log) => new SandboxContext(new SandboxPolicy().allowActions(['x']), { log }));
  for (const context of contexts) context.register('x', () => 1);
  const times = names.map(() => []);
  for (let round = 0; round < 3000; round += 1) {
    for (const [index, context] of contexts.entries()) {
      const start = performance.now();
      await context.execute('x', {});
      times[index].push((performance.now() - start) * 1000);
    }
  }
  return times.map(median);
}

export default async function benchmark() {
  const folder = scratchFolder();
  const options = { cwd: folder, env: { ...process.env, XDG_STATE_HOME: folder } };
  for (const [name, size] of Object.entries(SIZES)) makeLog(name, size, options);
  const commands = (name) => ({
    verify: [...B2C, 'audit', 'verify', '--name', name],
    list: [
      ...B2C,
      'audit',
      'list',
      '--name',
      name,
      '--no-sync',
      '--outcome',
      'denied',
      '--action',
      'DELETE *',
    ],
    report: [...B2C, 'audit', 'report', '--name', name, '--no-sync'],
  });

  const { verify, list } = commands('large');
  const jq = ['jq', '-c', '.', join(folder, 'b2c-openshell/audit/large.jsonl')];
  const [jqMs, ...times] = timeCommands([jq, verify, list], { runs: 3, ...options });
  const rows = ['verify', 'filtered list'].map((what, index) => ({
    what: `${what} of 1,000,000 entries, against jq -c .`,
    measured: `${(times[index] / jqMs).toFixed(2)}x (${(times[index] / 1000).toFixed(1)} s)`,
    target: 'at most 1x',
    ok: times[index] <= jqMs,
  }));

  for (const what of ['verify', 'list', 'report']) {
    const peaks = Object.keys(SIZES).map((name) => peakMemory(commands(name)[what], options));
    rows.push({
      what: `memory of ${what}, on 100,000 and 1,000,000 entries`,
      measured: peaks.map((peak) => `${peak.toFixed(0)} MB`).join(' and '),
      target: `under ${MEMORY_MB} MB`,
      ok: Math.max(...peaks) < MEMORY_MB,
    });
  }

  const before = process.env.XDG_STATE_HOME ?? '';
  process.env.XDG_STATE_HOME = folder;
  const [fresh, large] = await appendCosts(['fresh', 'large']).finally(
    () => (process.env.XDG_STATE_HOME = before),
  );
  rows.push({
    what: 'an append after 1,000,000 entries, against one to a new log',
    measured: `${(large / fresh).toFixed(2)}x (${large.toFixed(0)} µs)`,
    target: 'at most 1.25x',
    ok: large <= fresh * 1.25,
  });
  return rows;
}
