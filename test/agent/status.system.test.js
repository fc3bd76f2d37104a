import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NAME, WEBDAV_ONLY, filesIn } from '../openshell/project.js';
import { writeFiles } from '../support/cli.js';
import { sandboxTest } from '../support/sandbox.js';
import { EMBEDDED_NEEDS, entry, managed } from './support.js';

const kinds = ({ sandboxes }) => sandboxes.flatMap(({ drift }) => drift.map(({ kind }) => kind));
const applyFix = (space, { fix }) => space.succeed(...fix.split(' ').slice(3), '--yes');

test('a fresh sandbox has no drift, and looking changes nothing', async () => {
  const space = managed();
  expect((await space.agent(0, 'status')).stdout).toContain('There is no sandbox');
  await space.succeed('--safety-level', 'READ_ONLY');
  const files = () => [filesIn(space.project), filesIn(space.state)];
  const before = files();
  const { stdout, changes } = await space.agent(0, 'status');
  expect(stdout).toMatch(/b2c-abcd-001 +OpenShell +- +READ_ONLY +Ready +none/);
  expect(changes).toEqual([]);
  expect(files()).toEqual(before);
  space.change({ phase: 'Stopped' });
  expect(await space.json(0, 'status')).toMatchObject({
    drifted: false,
    sandboxes: [{ name: NAME, kind: 'openshell', state: 'Stopped', safetyLevel: 'READ_ONLY', drift: [] }],
  });
  expect((await space.agent(2, 'status', '--name', 'b2c-abcd-01')).stderr).toContain(`Did you mean ${NAME}?`);
});

test('each drift is named, and its fix mends it', async () => {
  const space = managed();
  await space.succeed('--safety-level', 'NO_DELETE');
  space.configure({ password: 'new-s3cr3t' });
  const rotated = await space.json(3, 'status');
  expect(rotated.sandboxes[0].drift).toMatchObject([
    { kind: 'secret', what: expect.stringContaining('SFCC_PASSWORD') },
  ]);
  await applyFix(space, rotated.sandboxes[0].drift[0]);
  await space.agent(0, 'status');

  space.configure({ password: 'new-s3cr3t', 'mrt-api-key': 'mrt-s3cr3t', safety: { level: 'READ_ONLY' } });
  await space.succeed('--dry-run', '--mcp');
  const several = await space.json(3, 'status');
  expect(new Set(kinds(several))).toEqual(new Set(['secret', 'policy', 'settings', 'image']));
  expect(several.sandboxes[0].safetyLevel).toBe('NO_DELETE');
  await applyFix(
    space,
    several.sandboxes[0].drift.find(({ kind }) => kind === 'image'),
  );
  await space.agent(0, 'status');
});

test('what happened on the gateway is drift too', async () => {
  const space = managed();
  await space.succeed('--safety-level', 'READ_ONLY');
  const { policy, labels } = space.sandbox();
  const extra = {
    name: 'extra',
    endpoints: [{ host: 'other.example.com', port: 443 }],
    binaries: [{ path: '/usr/bin/curl' }],
  };
  space.change({ policy: { ...policy, network_policies: { ...policy.network_policies, extra } } });
  expect((await space.agent(3, 'status')).stdout).toMatch(
    /changed on the gateway[^]*other\.example\.com[^]*Fix: b2c setup/,
  );

  space.change({ policy, phase: 'Error' });
  expect((await space.agent(3, 'status')).stdout).toMatch(
    /phase Error.*\n.*b2c setup openshell(?!.*--recreate)/,
  );
  space.change({ phase: 'Ready' });
  space.gateway.configure({ globalPolicy: true });
  expect((await space.agent(3, 'status')).stdout).toContain('global policy');
  space.change({ labels: { ...labels, 'b2c-user': 'someone' } });
  expect(kinds(await space.json(3, 'status'))).toEqual(['owner']);
  space.gateway.store.remove('sandboxes', NAME);
  expect((await space.json(3, 'status')).sandboxes[0].state).toBe('Missing');
  space.gateway.configure({ status: 'disconnected' });
  expect((await space.json(1, 'status')).sandboxes).toMatchObject([
    {
      state: 'Unknown',
      safetyLevel: 'READ_ONLY',
      error: { message: expect.stringContaining('not connected') },
    },
  ]);
});

test("a sandbox's name alone makes the policy commands judge its instance", async () => {
  const space = managed({ configs: [entry('dev', { active: true }), entry('qa')] });
  await space.succeed('--instance', 'qa', '--name', 'tests');
  const hostsShown = async (...flags) => {
    const { stdout } = await space.b2c(['policy', 'show', '--name', 'tests', ...flags]);
    return ['dev', 'qa'].filter((name) => stdout.includes(entry(name).hostname));
  };
  expect([await hostsShown(), await hostsShown('--instance', 'dev')]).toEqual([['qa'], ['dev']]);
});

test('it covers all instances, each on its gateway, also one that has changed or gone', async () => {
  const space = managed({ configs: [entry('dev'), entry('qa')] });
  space.gateway.configure({ gateways: ['openshell', 'team'] });
  space.gateway.addSandbox('b2c-other');
  await space.succeed('--instance', 'dev');
  await space.succeed('--instance', 'qa', '--name', 'tests', '--gateway', 'team');
  expect((await space.json(0, 'status')).sandboxes).toMatchObject([
    { name: 'b2c-dev', instance: 'dev' },
    { name: 'tests', instance: 'qa', gateway: 'team' },
  ]);
  const asked = space.gateway.calls().filter(({ argv }) => argv.includes('tests'));
  expect(new Set(asked.map(({ argv }) => argv.slice(1, 3).join(' ')))).toEqual(new Set(['--gateway team']));

  space.configure({ configs: [entry('dev', { hostname: 'moved.example.com' })] });
  expect((await space.agent(3, 'status', '--name', 'b2c-dev')).stdout).toContain(
    'now names moved.example.com',
  );
  expect((await space.json(3, 'status', '--instance', 'qa')).sandboxes).toMatchObject([
    { name: 'tests', drift: [{ kind: 'instance', fix: expect.stringContaining('b2c agent remove tests') }] },
  ]);
  await space.agent(2, 'status', '--instance', 'prod');
  writeFiles(space.project, { 'dw.json': '{' });
  const broken = await space.agent(2, 'status');
  expect(broken.stdout).toMatch(/b2c-dev .* Ready +unknown/);
  expect(broken.stderr).toContain('not valid JSON');
});

test('a sandbox that this machine has no record of is compared as far as it can be', async () => {
  const space = managed();
  await space.succeed('--safety-level', 'READ_ONLY');
  rmSync(space.state, { recursive: true });
  expect((await space.json(0, 'status')).sandboxes).toMatchObject([
    { safetyLevel: 'READ_ONLY', notes: [expect.stringContaining('SFCC_PASSWORD cannot be compared')] },
  ]);
});

sandboxTest('it lists embedded sandboxes on a machine without OpenShell', async () => {
  const space = managed({ ...WEBDAV_ONLY, name: 'dev' });
  await space.agent(0, 'run', '--safety-level', 'NO_DELETE', '--', 'true');
  await space.succeed('--dry-run');
  space.onlyPrograms(EMBEDDED_NEEDS);
  const { stdout, stderr } = await space.agent(0, 'status');
  expect(stdout).toMatch(/1 sandbox\n[^]*b2c-dev +embedded +dev +NO_DELETE +Ready +none$/);
  expect(stderr).toBe('');
  space.configure({ hostname: 'moved.example.com' });
  expect((await space.agent(0, 'status')).stdout).toContain(
    'The next run will ask: SFCC_PASSWORD would go to moved',
  );
});
