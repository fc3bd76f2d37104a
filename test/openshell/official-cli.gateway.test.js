import { expect, test, vi } from 'vitest';
import { gatewayProject } from '../support/gateway/project.js';
import { Instance } from '../support/instance/instance.js';

const cartridge = (name) => ({
  [`cartridges/${name}/.project`]: `<projectDescription><name>${name}</name></projectDescription>`,
  [`cartridges/${name}/cartridge/app.js`]: name,
});
const LOG = `Logs/error-blade1-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}.log`;
const FINISHED_JOB = { id: '1', execution_status: 'finished', exit_status: { code: 'OK', status: 'ok' } };

test('at NO_DELETE the official CLI deploys the configured cartridges, tails a log and runs an import set', async () => {
  const instance = new Instance({
    files: {
      [LOG]: '[2026-01-01 10:00:00.000 GMT] ERROR Servlet|1 custom [] Checkout failed\n',
      'Impex/src/instance/': '',
    },
  });
  instance.intercept = (request, serve) =>
    request.url.includes('/jobs/')
      ? { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(FINISHED_JOB) }
      : serve();
  const p = await gatewayProject({
    instance,
    config: { 'code-version': 'version1', cartridges: ['app_shop'] },
    files: {
      ...cartridge('app_shop'),
      ...cartridge('app_other'),
      'imports/001-first/meta/a.xml': '<metadata/>',
    },
  });
  await p.setup('--safety-level', 'NO_DELETE', '--upload');
  const b2c = async (...args) => {
    const { exitCode, stdout, stderr } = await p.run(['b2c', ...args]);
    expect(exitCode, stderr).toBe(0);
    expect(stderr).not.toContain('UNDICI');
    return stdout;
  };
  const stored = () => Object.keys(instance.snapshot().files);

  // The client secret holds + & % and =, and arrives intact.
  expect(await b2c('code', 'list')).toContain('version1');
  await b2c('code', 'deploy');
  expect(stored().filter((path) => /\.(js|zip)$/.test(path))).toEqual([
    'Cartridges/version1/app_shop/cartridge/app.js',
  ]);

  await b2c('job', 'import-set', 'imports');
  expect(p.server.requests.map(({ path }) => path).join()).toContain(
    '/jobs/sfcc-site-archive-import/executions',
  );
  expect(stored().join()).toMatch(/import-sets\/[^,]+\/receipts\/./);
  expect(stored().join()).not.toMatch(/\/lock|\.zip/);

  const tail = p.run(['b2c', 'logs', 'tail']);
  let printed = '';
  tail.stdout.on('data', (text) => (printed += text));
  await vi.waitFor(() => expect(printed).toContain('Checkout failed'), 120_000);
  tail.kill('SIGINT');
  await tail;

  expect(
    (await p.run(['b2c', 'webdav', 'rm', '--root', 'cartridges', '--force', 'version1/app_shop'])).failed,
  ).toBe(true);
  const denied = (await p.entries())
    .filter(({ outcome }) => outcome === 'denied')
    .map(({ action }) => action);
  expect(denied).toEqual([expect.stringMatching(/^DELETE .*\/version1\/app_shop$/)]);
});
