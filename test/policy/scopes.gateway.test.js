import { expect, test } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { asB2cProgram, gatewayProject, hostOf } from '../support/gateway/project.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';

test('OpenShell itself holds writes to the environments and code versions in scope', async () => {
  const limits = limitsFile({ mrtEnvironments: ['shop/preview', 'shop/pr-*'], codeVersions: ['agent-*'] });
  const { setup, run, server } = await gatewayProject({ files: { [TEAM_FILE]: limits } });
  const { stderr } = await setup('--safety-level', 'NONE');
  expect(stderr).toMatch(/cannot tell.*code deploy.*--broker/);

  const [mrt, code] = [`${hostOf('mrt')}/api/projects`, `${hostOf('instance')}${WEBDAV}/Cartridges`];
  const expected = {
    [`GET ${mrt}/shop/target/production/`]: 200,
    [`POST ${mrt}/shop/builds/preview/`]: 200,
    [`PATCH ${mrt}/shop/target/pr-12/env-var/`]: 200,
    [`POST ${mrt}/shop/builds/production/`]: 403,
    [`POST ${mrt}/shop/target/production/deploy/`]: 403,
    [`POST ${mrt}/blog/target/preview/deploy/`]: 403,
    [`DELETE ${mrt}/shop/`]: 403,
    [`PUT ${code}/agent-1/a.js`]: 201,
    [`PUT ${code}/version1/a.js`]: 403,
    [`POST ${code}/agent-1/a.zip`]: 403,
  };
  const script = `const { MRT_API_KEY, SFCC_USERNAME, SFCC_PASSWORD } = process.env;
    const statuses = {};
    for (const line of ${JSON.stringify(Object.keys(expected))}) {
      const [method, url] = line.split(' ');
      const authorization = url.includes('/api/') ? 'Bearer ' + MRT_API_KEY : 'Basic ' + btoa(SFCC_USERNAME + ':' + SFCC_PASSWORD);
      statuses[line] = (await fetch('https://' + url, { method, headers: { authorization } })).status;
    }
    console.log(JSON.stringify(statuses));`;
  expect(JSON.parse((await run(asB2cProgram(script))).stdout)).toEqual(expected);
  expect(server.requests).toHaveLength(4);
});
