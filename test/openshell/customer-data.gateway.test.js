import { expect, test } from 'vitest';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';
import { asB2cProgram, gatewayProject, hostOf } from '../support/gateway/project.js';
import { Instance } from '../support/instance/instance.js';

const LINE = '[2026-03-09 08:14:02.117 GMT] ERROR No order 00018342 for pat@example.com\n';

test('OpenShell blocks what it cannot mask, and the broker masks it', async () => {
  const instance = new Instance({ files: { 'Logs/error-a-0-appserver-20260309.log': LINE } });
  const { setup, run, server } = await gatewayProject({ instance });
  const { stderr } = await setup('--safety-level', 'READ_ONLY', '--customer-data', 'mask');
  expect(stderr).toContain('so it is blocked');
  const paths = [`${OCAPI}/customer_lists/a/Customers/7/`, `${WEBDAV}/logs/a.log`, `${OCAPI}/products/1`];
  const statuses = await run(
    asB2cProgram(
      `for (const path of ${JSON.stringify(paths)}) console.log((await fetch('https://${hostOf('instance')}' + path)).status)`,
    ),
  );
  expect(statuses.stdout.split('\n'), statuses.stderr).toEqual(['403', '403', '401']);
  expect(server.requests.map(({ path }) => path)).toEqual(paths.slice(2));

  await setup('--broker');
  const logs = await run(['b2c', 'logs', 'get', '--json']);
  expect(logs.stdout, logs.stderr).toMatch(/No order 00018342 for ~\w+@x\.xx/);
  expect(logs.stderr).toContain('Masked 1 personal value in 1 answer.');
});
