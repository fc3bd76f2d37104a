import { expect, test } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { writeFiles } from '../support/cli.js';
import { asB2cProgram, gatewayProject } from '../support/gateway/project.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';

test("a real gateway holds a limit's level and rule against an allow rule, and status sees a tighter one", async () => {
  const blocked = { method: 'PUT', path: '/**/Cartridges/live/**', action: 'block' };
  const p = await gatewayProject({
    files: { [TEAM_FILE]: limitsFile({ level: 'NO_DELETE', rules: [blocked] }) },
    config: { safety: { level: 'READ_ONLY', rules: [{ path: '/**/Cartridges/**', action: 'allow' }] } },
  });
  await p.setup();
  const requests = [
    ['PUT', 'Cartridges/v1/a.js'],
    ['DELETE', 'Cartridges/v1/a.js'],
    ['PUT', 'Cartridges/LIVE/a.js'],
    ['PUT', 'Impex/a.xml'],
  ];
  const script = `const { SFCC_SERVER, SFCC_USERNAME, SFCC_PASSWORD } = process.env;
    const headers = { authorization: 'Basic ' + btoa(SFCC_USERNAME + ':' + SFCC_PASSWORD) };
    for (const [method, path] of ${JSON.stringify(requests)})
      console.log((await fetch('https://' + SFCC_SERVER + '${WEBDAV}/' + path, { method, headers })).status === 403);`;
  expect((await p.run(asB2cProgram(script))).stdout.split('\n')).toEqual(['false', 'true', 'true', 'true']);
  expect(p.server.requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
    `PUT ${WEBDAV}/Cartridges/v1/a.js`,
  ]);

  const driftKinds = async () =>
    JSON.parse((await p.b2c(['agent', 'status', '--json'])).stdout).sandboxes[0].drift.map(
      ({ kind }) => kind,
    );
  expect(await driftKinds()).toEqual([]);
  writeFiles(p.project, { [TEAM_FILE]: limitsFile({ level: 'READ_ONLY' }) });
  expect(await driftKinds()).toContain('limit');
});
