import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { expect, test } from 'vitest';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { NAME, WEBDAV_ONLY, project, verbs } from './project.js';

const endpoint = {
  host: 'api.example.com',
  port: 443,
  protocol: 'rest',
  enforcement: 'enforce',
  access: 'read-only',
};

const change = (mutate) => (text) => {
  const policy = parse(text);
  mutate(policy);
  return stringify(policy);
};
const addRule = (fields) =>
  change((policy) => {
    policy.network_policies.mine = {
      endpoints: [{ ...endpoint, ...fields }],
      binaries: [{ path: '/usr/bin/curl' }],
    };
  });

async function edited(edit, ...args) {
  const p = project(WEBDAV_ONLY);
  await p.succeed('--dry-run', ...args);
  p.edit('policy.yaml', edit);
  return p;
}

test('an edited policy is kept, and the output says what no longer applies', async () => {
  const p = await edited(addRule(), '--safety-level', 'READ_ONLY');
  const text = p.read('policy.yaml');
  const { stdout, stderr } = await p.succeed('--dry-run', '--json', '--safety-level', 'NO_DELETE');
  expect(stderr).toContain('the safety level and the hosts no longer apply');
  expect(JSON.parse(stdout).hosts).toContain('api.example.com');
  await p.succeed('--dry-run', '--safety-level', 'READ_ONLY');
  expect(p.read('policy.yaml')).toBe(text);
});

test('a stricter level needs --force, which keeps every edit as a backup', async () => {
  const p = await edited(addRule(), '--safety-level', 'NO_DELETE');
  const first = p.read('policy.yaml');
  expect(await p.refuse(2, '--safety-level', 'READ_ONLY')).toContain('--force');
  await p.succeed('--dry-run', '--safety-level', 'READ_ONLY', '--force');
  expect(p.read('policy.yaml')).not.toContain('api.example.com');
  p.edit('policy.yaml', (text) => `${text}# again\n`);
  await p.succeed('--dry-run', '--force');
  expect(p.read('policy.yaml.bak')).toBe(first);
  expect(p.read('policy.yaml.2.bak')).toContain('# again');
});

test('a checkout with CRLF and a BOM is no edit', async () => {
  const p = await edited((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect((await p.succeed('--dry-run', '--safety-level', 'READ_ONLY')).stderr).not.toContain('edited');
});

test('a fault stops the run with its line, before --recreate deletes anything', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed();
  p.edit('policy.yaml', (text) => `${text}colour: blue\n`);
  const line = p.read('policy.yaml').split('\n').length - 1;
  expect(await p.refuse(2, '--recreate', '--yes')).toMatch(new RegExp(`policy.yaml\\D+${line}\\b`));
});

test('a binding to a provider that will not exist is a fault', async () => {
  const p = await edited(addRule({ credential_binding: { provider: `${NAME}-mrt` } }));
  expect(await p.refuse(2, '--dry-run')).toMatch(/policy.yaml, line \d+: .*b2c-abcd-001-mrt/);
});

test('what quietly turns protection off draws a warning', async () => {
  const p = await edited(addRule({ enforcement: undefined }));
  expect((await p.succeed('--dry-run')).stderr).toMatch(
    /api\.example\.com.*enforce|enforce.*api\.example\.com/,
  );
});

test('what an edit allows is shown and needs consent, once', async () => {
  const p = await edited(addRule());
  expect(await p.refuse(2)).toMatch(/api\.example\.com[^]*--yes/);
  await p.succeed('--yes');
  expect((await p.succeed()).changes).toEqual([]);
  p.edit('policy.yaml', addRule({ access: 'full' }));
  expect(await p.refuse(2)).toContain('--yes');
});

test('an edit that narrows needs no consent, but losing it does', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed();
  p.edit(
    'policy.yaml',
    change((policy) => delete policy.network_policies.b2c_docs),
  );
  expect(verbs((await p.succeed()).changes)).toEqual(['policy set']);
  rmSync(join(p.folder, 'policy.yaml'));
  expect(await p.refuse(2)).toContain('developer.salesforce.com');
});

test('network rules are set live although the file system section needs a rebuild', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed();
  p.edit('policy.yaml', addRule());
  p.edit(
    'policy.yaml',
    change((policy) => (policy.filesystem_policy.read_only = ['/usr', '/opt'])),
  );
  expect((await p.succeed('--yes')).stderr).toMatch(/file system.*--recreate/);
  expect(p.sandbox().policy.network_policies.mine).toBeDefined();
  expect((await p.succeed()).changes).toEqual([]);
});

test('a folder that the official CLI generated counts as edited', async () => {
  const p = project();
  const token = {
    ...endpoint,
    host: 'account.demandware.com',
    access: 'read-write',
    credential_binding: { provider: `${NAME}-client-secret` },
  };
  const rule = {
    endpoints: [token, { ...endpoint, host: DW_JSON.hostname }],
    binaries: [{ path: '/usr/local/bin/node' }],
  };
  const policy = stringify({ version: 1, network_policies: { b2c_instance: rule } });
  writeFiles(p.folder, {
    'policy.yaml': policy,
    'setup.sh': 'openshell sandbox create --env SFCC_SAFETY_LEVEL=NO_DELETE\n',
  });

  const { safetyLevel, env, warnings } = JSON.parse((await p.succeed('--dry-run', '--json')).stdout);
  expect(p.read('policy.yaml')).toBe(policy);
  expect(safetyLevel).toBe('NO_DELETE');
  expect(env.SFCC_CLIENT_AUTH_METHOD).toBeUndefined();
  expect(warnings.join()).toMatch(/was edited.*does not list \/opt\/b2c\/libexec\/node/);
  expect(await p.refuse(2, '--dry-run', '--safety-level', 'READ_ONLY')).toContain('--force');
});

test('policy check mentions middleware, which can deny what the rules allow', async () => {
  const p = project();
  await p.succeed('--dry-run');
  p.edit(
    'policy.yaml',
    (text) => `${text}\nnetwork_middlewares:\n  scanner: { middleware: example/scanner }\n`,
  );
  const args = ['policy', 'check', '--policy', `${p.folder}/policy.yaml`, 'GET', 'https://example.com/'];
  expect((await p.b2c(args)).stderr).toContain('middleware (scanner), which can still deny');
});
