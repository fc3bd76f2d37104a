import { describe, expect, test } from 'vitest';
import { DW_JSON } from '../support/cli.js';
import { WEBDAV_ONLY, project } from './project.js';

const secretOf = (p, provider) => Object.values(p.gateway.store.get('providers', provider).credentials)[0];

test('a dry run, a real run and a rebuild after a rotation, on a multi-instance dw.json', async () => {
  const entry = { name: 'dev', active: true, ...DW_JSON };
  const other = { name: 'staging', ...WEBDAV_ONLY, hostname: 'staging.example.com' };
  const p = project({ configs: [other, entry] }, 'b2c-dev');
  const flags = ['--safety-level', 'READ_ONLY', '--allow-host', 'api.example.com'];
  const { commands } = JSON.parse((await p.succeed(...flags, '--dry-run', '--json')).stdout);

  const first = await p.succeed(...flags);
  expect(first.changes).toEqual(commands.map((argv) => argv.join(' ')));
  for (const hint of [
    'b2c agent run --backend openshell --name b2c-dev -- bash',
    'b2c audit list --name b2c-dev',
  ]) {
    expect(first.stdout).toContain(hint);
  }
  const before = p.sandbox();
  expect(p.snapshot().sandboxes[0].files).toEqual({
    'sandbox/.b2c/dw.json': p.read('instance.json'),
    'sandbox/.b2c/safety.json': p.read('safety.json'),
  });

  p.configure({ configs: [other, { ...entry, 'client-secret': 'new+s3cr3t%' }] });
  p.gateway.configure({ pendingDeletePolls: 2 });
  expect((await p.succeed('--recreate')).stderr).toContain('the files inside go with it');
  expect(secretOf(p, 'b2c-dev-client-secret')).toBe('new+s3cr3t%');
  expect(p.sandbox().id).not.toBe(before.id);
  expect(p.sandbox()).toEqual({ ...before, id: expect.any(String) });
});

describe('the checks before any change', () => {
  test.each([
    [{ dockerDown: true }, 'Start Docker'],
    [{ version: '0.1.1' }, '0.1.2 or later'],
    [{ gatewayVersion: '0.0.111' }, '0.1.2 or later'],
    [{ status: 'disconnected' }, 'not connected'],
    [{ authentication: 'failed' }, 'gateway login'],
    [{ gateways: [] }, 'not configured'],
  ])('%j', async (config, message) => {
    const p = project();
    p.gateway.configure(config);
    expect(await p.refuse(1)).toContain(message);
  });

  test('name a missing program', async () => {
    const { exitCode, stderr } = await project().setup(['--image', 'agent:1'], { env: { PATH: '' } });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Install OpenShell')]);
  });
});
