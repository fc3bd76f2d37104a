import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxTest } from '../support/sandbox.js';
import { standIns } from '../support/stand-ins.js';
import { usedByFirstRelease } from './stored.js';

sandboxTest('both sandboxes go on from 0.1.0 without a question, in the same log', async () => {
  const space = usedByFirstRelease();
  standIns(space);
  const b2c = (...args) => space.b2c(args, { stdin: 'ignore' });
  const run = await b2c('agent', 'run', '--', 'sh', '-c', 'cat ~/note; echo " $SFCC_SAFETY_LEVEL"');
  expect(run.stdout, run.stderr).toBe('kept READ_ONLY');
  const setup = await b2c('setup', 'openshell');
  expect(setup.exitCode, setup.stderr).toBe(0);
  const verified = JSON.parse((await b2c('audit', 'verify', '--json')).stdout);
  expect(verified).toMatchObject({ ok: true, file: expect.stringMatching(/b2c-dev\.jsonl$/) });
  expect(verified.entries).toBeGreaterThan(2);
});

sandboxTest('a consent of 0.1.0 still starts its server', async () => {
  const args = ['mcp', 'run', 'echo.json', '--allow-host', 'api.example.com:443'];
  const { exitCode, stderr } = await usedByFirstRelease().b2c(args, { input: '', detached: true });
  expect(exitCode, stderr).toBe(0);
});

test('a sandbox that 0.1.0 built has drifted only once its configuration changes', async () => {
  const space = usedByFirstRelease();
  const { store } = standIns(space);
  const script = readFileSync(join(space.project, '.openshell/b2c-dev/setup.sh'), 'utf8');
  const built = [...script.matchAll(/--label (b2c-(?:image|env|confinement))=(\w+)/g)].map((m) => m.slice(1));
  expect(built).toHaveLength(3);
  await space.b2c(['setup', 'openshell'], { reject: true });
  const sandbox = store.get('sandboxes', 'b2c-dev');
  store.put('sandboxes', 'b2c-dev', {
    ...sandbox,
    labels: { ...sandbox.labels, ...Object.fromEntries(built) },
  });

  async function status(...flags) {
    const { stdout } = await space.b2c(['agent', 'status', '--json', ...flags]);
    return JSON.parse(stdout).sandboxes.find(({ kind }) => kind === 'openshell');
  }
  expect(await status()).toMatchObject({ drift: [], notes: [expect.stringContaining('0.1.0')] });
  // Its image cannot take the level from safety.json.
  expect((await status('--safety-level', 'NO_DELETE')).drift.map(({ kind }) => kind)).toContain(
    'environment',
  );
  expect((await space.b2c(['setup', 'openshell', '--mcp'])).stderr).toMatch(
    /change of the image[^;]*--recreate/,
  );
});
