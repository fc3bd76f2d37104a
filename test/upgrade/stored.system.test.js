import { expect } from 'vitest';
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
