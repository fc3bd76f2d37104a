import { writeFileSync } from 'node:fs';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { NAME, WEBDAV_ONLY, applied, project, verbs } from './project.js';

const status = (p) => p.b2c(['agent', 'status']);

test('a sandbox whose main shell has ended is started, and its files can be saved', async () => {
  const p = await applied(WEBDAV_ONLY);
  p.change({ phase: 'Completed' });
  expect((await status(p)).stdout).toMatch(/Completed(?![^]*--recreate)/);
  expect(verbs((await p.succeed()).changes)).toEqual(['sandbox start']);
  p.change({ phase: 'Error', conditions: [{ status: 'False', reason: 'MainProcessFailed' }] });
  expect((await p.succeed('--recreate', '--save', '../saved')).stdout).toContain('Saved work');
});

test('a policy that was stored but not loaded is never taken for enforced, nor for good', async () => {
  const p = await applied(WEBDAV_ONLY);
  const { id } = p.sandbox();
  const fails = async (...args) => {
    const { exitCode, stderr } = await p.setup(args);
    expect(exitCode).toBe(1);
    return stderr;
  };
  p.gateway.configure({ unloaded: 'pending' });
  await fails('--allow-host', 'api.example.com');
  expect(await fails()).toContain('still runs on an earlier one');
  p.change({ unloaded: 'failed' });
  expect(await status(p)).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('could not load') });
  expect(await fails('--recreate')).toContain('could not load its policy');
  expect(p.sandbox().id).toBe(id);
  p.change({ unloaded: undefined });
  expect((await p.succeed()).changes).toEqual([]);
});

test('defaults that a gateway spells out are no change, and a policy that cannot be read is replaced', async () => {
  const p = await applied(WEBDAV_ONLY);
  const { policy } = p.sandbox();
  const blanks = { ports: [], tls: '', access: '', deny_rules: [], credential_binding: null, later: false };
  for (const rule of Object.values(policy.network_policies))
    rule.endpoints = rule.endpoints.map((endpoint) => ({ ...blanks, ...endpoint }));
  p.change({ policy: { ...policy, network_middlewares: {} } });
  expect((await p.succeed()).changes).toEqual([]);
  p.change({ policy: { ...policy, later: true } });
  const { changes, stderr } = await p.succeed();
  expect([verbs(changes), stderr]).toEqual([['policy set'], expect.stringContaining('cannot be read')]);
});

test('a new sandbox may be unknown at first, and one that fails after its creation says why', async () => {
  const p = project(WEBDAV_ONLY);
  const conditions = [{ status: 'False', message: 'failed to connect to OpenShell server' }];
  p.gateway.configure({ created: { phase: 'Error', conditions, neverRan: true } });
  expect((await p.setup()).stderr).toMatch(/phase Error \(failed to connect[^]*grpc_endpoint/);
  p.gateway.configure({ created: { unseenPolls: 2 } });
  await p.succeed();
});

test('a gateway that cannot be reached gets the Docker Desktop fix from any call', async () => {
  const p = project(WEBDAV_ONLY);
  p.gateway.failOnce('status', 'before', 'Error:   × failed to connect to\n  │ OpenShell server');
  expect(await p.refuse(1)).toContain('grpc_endpoint');
});

test('a stopped sandbox, too, is kept if the image that would replace it does not exist', async () => {
  const p = await applied(WEBDAV_ONLY);
  p.change({ phase: 'Stopped' });
  expect((await p.setup(['--recreate', '--image', 'agent:2'])).stderr).toContain('The sandbox was kept');
  expect(p.sandbox().phase).toBe('Stopped');
});

test('an added secret is withheld until the policy binds it, and one run does both', async () => {
  const p = await applied(WEBDAV_ONLY);
  p.configure({ 'mrt-api-key': 'added-s3cr3t' });
  const { changes } = await p.succeed('--yes');
  expect(verbs(changes).slice(-2)).toEqual(['sandbox provider attach', 'policy set']);
});

test('a profile in the sandbox cannot hide the work that an upload would replace', async () => {
  const p = project(WEBDAV_ONLY);
  writeFiles(p.project, { 'a.js': 'first' });
  await p.succeed('--upload');
  writeFileSync(p.gateway.store.inSandbox(NAME, '.profile'), 'exec sh\n');
  writeFiles(p.project, { 'a.js': 'second' });
  expect(await p.refuse(2, '--upload')).toContain('lose what was changed');
});

test('a command in an error names the gateway, as the active one may have a sandbox of that name too', async () => {
  const p = project(WEBDAV_ONLY);
  const advice = () => p.refuse(1, '--gateway', 'team');
  p.gateway.configure({ gateways: ['openshell', 'team'] });
  await p.succeed('--gateway', 'team');
  p.change({ phase: 'Suspended' });
  expect((await p.setup()).stderr).toContain(`openshell --gateway team logs ${NAME}`);
  p.change({ labels: {} });
  expect(await advice()).toContain(`openshell --gateway team sandbox delete ${NAME}`);
  p.gateway.configure({ authentication: 'failed' });
  expect(await advice()).toContain('openshell --gateway team gateway login');
});

test('a log that cannot be saved stops a rebuild, unless --yes gives it up', async () => {
  const p = await applied(WEBDAV_ONLY);
  p.gateway.failOnce('openshell logs');
  expect(await p.refuse(2, '--recreate')).toContain('lose its log');
  p.gateway.failOnce('openshell logs');
  const { stdout, stderr } = await p.succeed('--recreate', '--yes');
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('rebuilt'),
    expect.stringContaining('was not saved'),
  ]);
});

test('automatic approval stops setup, setup.sh and a run, and shows in status and doctor', async () => {
  const p = project(WEBDAV_ONLY);
  const settings = { proposal_approval_mode: 'auto' };
  p.gateway.configure({ settings });
  expect(await p.refuse(1)).toContain('settings set --global --key proposal_approval_mode --value manual');
  expect((await p.script()).stderr).toContain('proposal_approval_mode is auto');
  expect((await p.b2c(['agent', 'doctor'])).stdout).toContain('proposal_approval_mode is auto');

  p.gateway.configure({ settings: {} });
  await p.succeed();
  p.change({ settings });
  const fix = `settings set ${NAME} --key proposal_approval_mode --value manual`;
  expect(await p.refuse(1)).toContain(fix);
  expect((await p.script()).stderr).toContain('proposal_approval_mode is auto');
  expect(await status(p)).toMatchObject({ exitCode: 3, stdout: expect.stringContaining(fix) });
  expect((await p.b2c(['agent', 'run', '--backend', 'openshell', 'true'])).stderr).toContain(fix);
  p.gateway.configure({ settings: { proposal_approval_mode: 'manual' } });
  await p.succeed();
});

test('a sandbox in Error can be saved, and no unknown phase draws advice to delete it', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed();
  const { id } = p.sandbox();
  p.change({ phase: 'Suspended' });
  const { stderr } = await p.setup();
  expect(stderr).toContain('It was kept, with its files');
  expect(stderr).not.toMatch(/--recreate|sandbox delete|agent remove/);
  p.change({ phase: 'Error' });
  expect((await p.succeed('--save', '../saved')).stdout).toContain('Saved work');
  expect(p.sandbox()).toMatchObject({ id, phase: 'Ready' });
});

test('for a gateway that runs on Podman, the image is built there', async () => {
  const p = project(WEBDAV_ONLY);
  const { image } = JSON.parse((await p.succeed('--dry-run', '--json')).stdout);
  const bin = join(p.gateway.store.folder, 'bin');
  renameSync(join(bin, 'docker'), join(bin, 'podman'));
  p.gateway.configure({ driver: 'podman', publicImages: [`localhost/${image}`] });
  expect(JSON.parse((await p.succeed('--json')).stdout).commands[0].slice(0, 2)).toEqual(['podman', 'build']);
  expect(p.sandbox().image).toBe(`localhost/${image}`);
});

test.each([
  ['--workspace', ['--workspace', 'shop'], {}],
  ['OPENSHELL_WORKSPACE', [], { OPENSHELL_WORKSPACE: 'shop' }],
])(
  'the workspace from %s is printed, and every later command finds the sandbox there',
  async (_, flags, env) => {
    const p = project(WEBDAV_ONLY);
    p.gateway.configure({ workspace: 'shop' });
    expect((await p.setup(flags, { env })).stdout).toMatch(/Workspace +shop/);
    expect((await p.succeed()).changes).toEqual([]);
    expect((await status(p)).stdout).toContain('shop');
    for (const command of ['agent run --backend openshell true', 'audit sync', 'agent remove --yes'])
      expect(await p.b2c(command.split(' '), { input: '' })).toMatchObject({ exitCode: 0 });
    expect(p.sandbox()).toBeUndefined();
  },
);

test('a member who is no admin of the workspace is told so', async () => {
  const p = project(WEBDAV_ONLY);
  p.gateway.failOnce('profile import', 'before', "workspace role 'admin' required in workspace 'default'");
  expect((await p.setup()).stderr).toContain('Only an admin of a workspace can store secrets');
});
