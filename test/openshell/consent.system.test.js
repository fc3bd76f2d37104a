import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { WEBDAV_ONLY, applied, project } from './project.js';

describe('project files are not trusted:', () => {
  test("a secret's new host needs consent, but not in a dry run", async () => {
    const p = await applied(DW_JSON);
    writeFiles(p.project, { '.env': 'SFCC_ACCOUNT_MANAGER_HOST=login.example.com\n' });
    await p.succeed('--dry-run');
    expect(await p.refuse(2, '--recreate')).toMatch(/login\.example\.com[^]*--yes/);
    await p.succeed('--yes');
    expect(JSON.stringify(p.sandbox().policy)).toContain('login.example.com');
  });

  test('a .env that renames the sandbox does not get around that', async () => {
    const p = await applied(DW_JSON);
    writeFiles(p.project, { '.env': 'SFCC_INSTANCE=fresh\nSFCC_ACCOUNT_MANAGER_HOST=login.example.com\n' });
    expect(await p.refuse(2, '--recreate')).toContain('SFCC_CLIENT_SECRET would go to login.example.com');
  });

  test('a host from package.json needs consent the first time', async () => {
    const p = project();
    writeFiles(p.project, { 'package.json': { b2c: { accountManagerHost: 'login.example.com' } } });
    expect(await p.refuse(2)).toContain('login.example.com');
  });

  test('a host that a flag names needs none', async () => {
    const p = await applied(WEBDAV_ONLY);
    await p.succeed('--webdav-server', 'dav.example.com', '--allow-host', 'api.example.com');
    expect(JSON.stringify(p.sandbox().policy)).toContain('dav.example.com');
  });

  test('a dry run agrees to nothing', async () => {
    const p = project(WEBDAV_ONLY);
    await p.succeed('--dry-run', '--allow-host', 'api.example.com');
    expect(await p.refuse(2)).toContain('sandbox.json adds the host api.example.com');
  });

  test('what sandbox.json adds needs consent', async () => {
    const p = await applied(WEBDAV_ONLY, '--safety-level', 'READ_ONLY');
    p.gateway.configure({ gateways: ['openshell', 'other'] });
    const stored = JSON.parse(p.read('sandbox.json'));
    for (const added of [
      { safetyLevel: 'NONE' },
      { allowHosts: ['api.example.com'] },
      { image: 'agent:1' },
      { gateway: 'other' },
    ]) {
      const { policy } = JSON.parse(p.read('sandbox.json'));
      writeFiles(p.folder, {
        'sandbox.json': { ...stored, policy, options: { ...stored.options, ...added } },
      });
      expect(await p.refuse(2)).toContain(String(Object.values(added)[0]));
    }
  });

  test('a live sandbox is not widened unasked after the state folder was lost', async () => {
    const p = await applied(WEBDAV_ONLY, '--safety-level', 'READ_ONLY');
    rmSync(p.state, { recursive: true });
    p.edit('sandbox.json', (text) => text.replace('READ_ONLY', 'NONE'));
    expect(await p.refuse(2)).toContain('--yes');
    await p.succeed('--safety-level', 'NO_DELETE');
  });
});
