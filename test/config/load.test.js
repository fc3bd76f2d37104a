import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listInstanceNames, loadInstance } from '../../src/config/load.js';
import { credentialsOf, sandboxEnvironment } from '../../src/config/sandbox-env.js';
import { DW_JSON, ROOT } from '../support/cli.js';
import { fault, project, warnings } from './support.js';

const MULTI = {
  name: 'root',
  hostname: 'root.example.com',
  'code-version': 'v1',
  configs: [
    { name: 'dev', hostname: 'dev.example.com', active: true },
    { name: 'staging', hostname: 'staging.example.com' },
  ],
};
const variables = (instance) => credentialsOf(instance).map(({ variable }) => variable);

describe('precedence', () => {
  test('flags, environment, .env, dw.json, Storefront Next, package.json', () => {
    project(
      {
        '.env':
          'SFCC_CODE_VERSION=dotenv\nMRT_TARGET=dotenv\nSFCC_USERNAME=dotenv\nPUBLIC__app__defaultSiteId=next',
        'dw.json': { codeVersion: 'file', mrtEnvironment: 'file', username: 'file', shortCode: 'file' },
        'package.json': { b2c: { 'short-code': 'package', siteId: 'package', mrtProject: 'package' } },
      },
      { env: { SFCC_CODE_VERSION: 'env', MRT_TARGET: 'env', SFCC_SHORTCODE: '' } },
    );
    expect(loadInstance({ codeVersion: 'flag' }).settings).toEqual({
      codeVersion: 'flag',
      mrtEnvironment: 'env',
      username: 'dotenv',
      shortCode: 'file',
      siteId: 'next',
      mrtProject: 'package',
    });
  });

  test('of two spellings the first wins, and lists reach the sandbox with commas', () => {
    project({
      'dw.json': {
        server: 'first.example.com',
        hostname: 'second.example.com',
        cloudOrigin: 'mrt.example.com/',
        cartridgesPath: 'a:b',
        libraries: ['x', { id: 'y' }],
        'self-signed': true,
      },
    });
    expect(sandboxEnvironment(loadInstance(), 'NONE')).toEqual({
      SFCC_SERVER: 'first.example.com',
      MRT_CLOUD_ORIGIN: 'https://mrt.example.com',
      SFCC_CARTRIDGES: 'a,b',
      SFCC_LIBRARIES: 'x,y',
      SFCC_SAFETY_LEVEL: 'NONE',
      SFCC_DISABLE_TELEMETRY: 'true',
      B2C_SKIP_NEW_VERSION_CHECK: 'true',
    });
  });

  test('a weaker file gives nothing of a pair that a stronger one began', () => {
    project({ 'dw.json': { 'client-secret': 's3cr3t' }, 'package.json': { b2c: { clientId: 'other' } } });
    expect(variables(loadInstance())).toEqual([]);
    expect(warnings()).toMatch(/client-secret cannot be used alone/);
  });

  test("another client id drops the file's secret", () => {
    project({ 'dw.json': DW_JSON });
    expect(variables(loadInstance({ clientId: 'other' }))).toEqual(['SFCC_PASSWORD', 'MRT_API_KEY']);
    expect(warnings({ clientId: 'other' })).toMatch(/client-secret is not used, because --client-id/);
  });

  test('another hostname drops the entry, but another spelling of the same one does not', () => {
    project({ 'dw.json': { ...DW_JSON, name: 'dev' } });
    const other = loadInstance({ server: 'other.example.com' });
    expect([other.name, other.settings, other.secrets]).toEqual([
      undefined,
      { hostname: 'other.example.com' },
      {},
    ]);
    expect(other.knownSecrets).toContain('dav-s3cr3t');
    expect(variables(loadInstance({ server: `https://${DW_JSON.hostname.toUpperCase()}/` }))).toHaveLength(3);
  });

  test('the MRT key file follows the origin', () => {
    const home = { '.mobify': { api_key: 'usual' }, '.mobify--mrt.example.com': { api_key: 'own' } };
    project({ 'key.json': { api_key: 'named' } }, { home });
    expect(loadInstance().secrets.mrtApiKey).toBe('usual');
    expect(loadInstance({ cloudOrigin: 'mrt.example.com' }).secrets.mrtApiKey).toBe('own');
    expect(loadInstance({ credentialsFile: 'key.json' }).secrets.mrtApiKey).toBe('named');
    expect(warnings({ cloudOrigin: 'third.example.com' })).toMatch(/\.mobify is not used/);
  });

  test("a sandbox's hostname and tenant imply each other", () => {
    project();
    expect(loadInstance({ server: DW_JSON.hostname }).settings.tenantId).toBe('abcd_001');
    expect(loadInstance({ tenantId: 'f_ecom_abcd_001' }).settings.hostname).toBe(DW_JSON.hostname);
    expect(loadInstance({ tenantId: 'abcd_prd' }).settings.hostname).toBeUndefined();
    expect(warnings({ server: DW_JSON.hostname, tenantId: 'abcd-prd' })).toMatch(/abcd_prd, but .* abcd_001/);
  });
});

describe('choosing the entry', () => {
  test('the named one, else the active one, with nothing from the root', () => {
    project({ 'dw.json': MULTI });
    expect(loadInstance()).toMatchObject({ name: 'dev', warnings: [] });
    expect(loadInstance({ instance: 'staging' }).settings).toEqual({ hostname: 'staging.example.com' });
    expect(loadInstance({ instance: 'root' }).settings.codeVersion).toBe('v1');
    expect(listInstanceNames()).toEqual(['root', 'dev', 'staging']);
    expect(fault({ instance: 'stagign' })).toMatch(
      /Did you mean staging\? Known instances: root, dev, staging/,
    );
  });

  test('with none active, the error lists them', () => {
    project({ 'dw.json': { configs: [MULTI.configs[1]] } });
    expect(fault()).toMatch(/no active instance. Choose one with --instance: staging/);
  });

  test('a file without configs answers to any name, with a warning', () => {
    project({ 'dw.json': { ...DW_JSON, name: 'dev' } });
    expect(warnings({ instance: 'prod' })).toMatch(/"dev", is used for "prod"/);
  });

  test('the global dw.json counts only when the first has no entry', () => {
    const global = { configs: [{ name: 'shared', hostname: 'shared.example.com', siteId: 'global' }] };
    const home = {
      '.config/b2c/settings.json': { defaultConfigPath: 'all.json' },
      '.config/b2c/all.json': global,
    };
    project({ 'dw.json': MULTI }, { home });
    expect(loadInstance().settings).toEqual({ hostname: 'dev.example.com' });
    expect(loadInstance({ instance: 'shared' }).settings.siteId).toBe('global');
  });

  test('.env is read from the project, and may choose the file and the instance', () => {
    project({ 'shop/.env': 'SFCC_CONFIG=all.json\nSFCC_INSTANCE=staging', 'shop/all.json': MULTI });
    expect(loadInstance({ projectDirectory: 'shop' }).name).toBe('staging');
    expect(loadInstance({ projectDirectory: 'shop', dotenvFile: '' }).settings).toEqual({});
  });

  test('every instance of the example loads without a warning', () => {
    project();
    const options = { projectDirectory: join(ROOT, 'examples') };
    expect(listInstanceNames(options).map((instance) => warnings({ ...options, instance }))).toEqual([
      '',
      '',
    ]);
  });
});

describe('the project is not trusted', () => {
  test('.env moves neither the home, the configuration folder nor the project', () => {
    const moved = ['HOME', 'XDG_STATE_HOME', 'XDG_CONFIG_HOME', 'B2C_CONFIG_DIR', 'SFCC_PROJECT_DIRECTORY'];
    const space = project(
      { '.env': moved.map((name) => `${name}=sub`).join('\n'), 'sub/dw.json': DW_JSON },
      { home: { '.config/b2c/safety.json': { level: 'READ_ONLY' } } },
    );
    const before = { ...process.env };
    expect(loadInstance()).toMatchObject({ projectDirectory: space.project, safety: { level: 'READ_ONLY' } });
    expect({ ...process.env }).toEqual(before);
    expect(warnings()).toMatch(/cannot choose the project's folder/);
  });

  test('package.json gives no secret, and the hosts that it names are marked', () => {
    const b2c = {
      accountManagerHost: 'am.example.com',
      mrtOrigin: 'https://mrt.example.com:8443',
      password: 's3cr3t',
    };
    project({ 'package.json': { b2c } });
    expect(loadInstance()).toMatchObject({ packageJsonHosts: ['am.example.com', 'mrt.example.com:8443'] });
    expect(loadInstance().secrets).toEqual({});
    expect(warnings()).toMatch(/password cannot be set/);
    expect(loadInstance({ accountManagerHost: 'am.example.com' }).packageJsonHosts).toHaveLength(1);
  });

  test('private files include the sources that this run does not use', () => {
    const space = project(
      {
        'dw.json': { configs: [{ certificate: 'a.p12' }] },
        'other.json': DW_JSON,
        '.env': '',
        'a.p12': '',
        'package.json': {},
      },
      { home: { '.mobify--x': 'damaged' } },
    );
    const inProject = ['other.json', 'dw.json', '.env', 'a.p12'].map((name) => join(space.project, name));
    expect(loadInstance({ config: 'other.json' }).privateFiles.sort()).toEqual(
      [join(space.home, '.mobify--x'), ...inProject].sort(),
    );
  });
});
