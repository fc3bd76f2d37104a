import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NAME, filesIn, verbs } from '../openshell/project.js';
import { jsonLines, requestLine } from '../support/audit.js';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { printed, sandboxTest } from '../support/sandbox.js';
import { EMBEDDED_NEEDS, entry, managed } from './support.js';

const left = ({ gateway: { store } }) => [...store.names('sandboxes'), ...store.names('providers')];
const audit = async ({ b2c }, ...args) => jsonLines((await b2c(['audit', 'list', '--json', ...args])).stdout);

test('it saves the log, waits for the deletion, and takes providers and fingerprints away', async () => {
  const space = managed(DW_JSON);
  await space.succeed();
  space.gateway.log(NAME, [requestLine(0, 'GET', '/last-words')]);
  space.gateway.configure({ pendingDeletePolls: 2 });
  const before = filesIn(space.state);
  const { commands } = await space.json(0, 'remove', '--dry-run');
  const unasked = await space.agent(2, 'remove');
  expect(unasked.stderr).toMatch(/Delete the sandbox[^]*--yes/);
  expect(left(space)).toHaveLength(4);
  expect(filesIn(space.state)).toEqual(before);

  const { changes, stdout } = await space.agent(0, 'remove', NAME, '--yes');
  expect(changes).toEqual(commands.map((argv) => argv.join(' ')));
  expect(stdout).toContain(`Removed ${NAME}`);
  expect(left(space)).toEqual([]);
  expect(readdirSync(join(space.state, 'openshell-applied'))).toEqual([]);
  expect(await audit(space)).toMatchObject([
    { action: 'setup openshell' },
    { action: expect.stringContaining('/last-words') },
    { action: 'agent remove', outcome: 'success' },
  ]);
  expect((await space.b2c(['audit', 'verify'])).exitCode).toBe(0);
  expect((await space.json(0, 'status')).sandboxes).toEqual([]);
  expect(await space.json(0, 'remove', '--name', NAME, '--yes')).toMatchObject({ removed: false, steps: [] });

  // Removing a sandbox is no way around the question of where a secret goes.
  space.configure({ 'account-manager-host': 'other.example.com' });
  expect(await space.refuse(2)).toContain('SFCC_CLIENT_SECRET would go to other.example.com');
});

test("it touches nothing that is someone else's", async () => {
  const space = managed();
  await space.succeed();
  const { labels } = space.sandbox();
  for (const label of ['managed-by', 'b2c-user', 'b2c-instance']) {
    space.change({ labels: { ...labels, [label]: 'other' } });
    const { changes, stderr } = await space.agent(1, 'remove', '--yes');
    expect(changes).toEqual([]);
    expect(stderr).toContain('It was not touched');
  }
  space.gateway.store.put('providers', 'theirs-mrt', { name: 'theirs-mrt', type: 'x', credentials: {} });
  const { changes, stderr } = await space.agent(2, 'remove', 'theirs', '--yes');
  expect(changes).toEqual([]);
  expect(stderr).toContain('theirs-mrt stays');
  await space.agent(2, 'remove', 'a', '--name', 'b');
  await space.agent(2, 'remove', '../a', '--yes');
});

test("--forget ends the drift of a name that is now someone else's, and no other", async () => {
  const space = managed();
  await space.succeed();
  expect((await space.agent(2, 'remove', '--forget', '--yes')).stderr).toContain('Leave out --forget');
  space.change({ labels: { ...space.sandbox().labels, 'b2c-user': 'other' } });
  expect((await space.agent(3, 'status')).stdout).toContain(`agent remove ${NAME} --forget`);
  const { changes, stdout } = await space.agent(0, 'remove', NAME, '--forget', '--yes');
  expect(changes).toEqual([]);
  expect(stdout).toContain(`Forgot ${NAME}`);
  expect((await space.json(0, 'status')).sandboxes).toEqual([]);
});

test('a second run finishes the job, even for a sandbox that this machine had no record of', async () => {
  const space = managed();
  await space.succeed();
  rmSync(space.state, { recursive: true });
  space.gateway.failOnce('openshell logs');
  const unsaved = await space.agent(1, 'remove', '--yes');
  expect(unsaved.changes).toEqual([]);
  expect(unsaved.stderr).toContain('--no-sync');
  space.gateway.failOnce('sandbox delete', 'after');
  await space.agent(1, 'remove', '--yes', '--no-sync');
  expect(verbs((await space.agent(0, 'remove', '--yes')).changes)).toEqual(['provider delete']);
  expect(left(space)).toEqual([]);
  expect((await audit(space)).map(({ outcome }) => outcome)).toEqual(['error', 'error', 'success']);
});

test('a provider that another sandbox uses stays, and holds up no other', async () => {
  const space = managed(DW_JSON);
  await space.succeed();
  space.gateway.addSandbox('other', { providers: [`${NAME}-client-secret`] });
  space.change({ phase: 'Deleting', pollsLeft: 2 });
  expect((await space.agent(1, 'remove', '--yes')).stderr).toContain('detach it there');
  expect(left(space)).toEqual(['other', `${NAME}-client-secret`]);
});

test('the gateway is remembered, by audit too, and the instance may have left dw.json', async () => {
  const space = managed({ configs: [entry('dev', { active: true }), entry('qa')] });
  space.gateway.configure({ gateways: ['openshell', 'team'] });
  await space.succeed('--instance', 'qa', '--name', 'tests', '--gateway', 'team');
  const { stdout, stderr } = await space.agent(0, 'remove', '--yes');
  expect(stdout).toContain('nothing to remove for b2c-dev');
  expect(stderr).toContain('name it: tests.');
  await space.agent(2, 'remove', 'tests', '--instance', 'dev', '--yes');

  const gateways = () => [
    ...new Set(space.gateway.calls().flatMap(({ argv }) => (argv[1] === '--version' ? [] : argv[2]))),
  ];
  for (const [args, gateway, cwd = space.project] of [
    [['sync'], 'team'],
    [['list'], 'team', space.home],
    [['report', '-o', '-'], 'team'],
    [['sync', '--gateway', 'openshell'], 'openshell'],
  ]) {
    space.gateway.forgetCalls();
    await space.b2c(['audit', ...args, '--name', 'tests'], { cwd });
    expect(gateways()).toEqual([gateway]);
  }

  writeFiles(space.project, { 'dw.json': { configs: [entry('dev')] } });
  expect(await space.json(0, 'remove', '--instance', 'qa', '--yes')).toMatchObject({
    name: 'tests',
    removed: true,
  });
  expect(gateways()).toEqual(['team']);
  expect(left(space)).toEqual([]);
});

sandboxTest('an embedded sandbox loses its home and key, but not while it runs', async () => {
  const space = managed();
  const script = 'mkdir -p ~/a/b; ln -s "$PWD" ~/a/link; chmod 500 ~/a; echo "$HOME"; read -r _';
  const running = space.b2c(['agent', 'run', '--safety-level', 'READ_ONLY', '--', 'sh', '-c', script]);
  const [, home] = await printed(running.stdout, /(.+)\n/);
  expect((await space.agent(1, 'remove', '--yes')).stderr).toContain('is at work');
  running.stdin.end('\n');
  await running;

  space.onlyPrograms(EMBEDDED_NEEDS);
  const { steps } = await space.json(0, 'remove', '--yes');
  expect(steps.map(({ kind }) => kind)).toEqual(['delete-home', 'forget-key']);
  expect([existsSync(home), existsSync(join(space.project, 'dw.json'))]).toEqual([false, true]);
  expect(JSON.stringify(filesIn(join(space.state, 'embedded')))).not.toMatch(/"key\\"/);
  expect((await space.json(0, 'status')).sandboxes).toEqual([]);
  expect((await audit(space)).at(-1).action).toBe('agent remove');
  expect((await space.agent(0, 'run', '--', 'sh', '-c', 'echo $SFCC_SAFETY_LEVEL')).stdout).toBe('READ_ONLY');
});
