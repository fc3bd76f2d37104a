import { expect, test } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { gatewayProject, hostOf } from '../support/gateway/project.js';

const TOKEN = 'own-s3cr3t-token';

test('an own host gets its secret, which the sandbox never holds, and its provider goes with the sandbox', async () => {
  const host = hostOf('other');
  const guardrails = `hosts:
  - host: ${host}
    level: READ_ONLY
    allow: [{ method: POST, path: /graphql }]
    secret: { env: OWN_TOKEN, header: Authorization, prefix: "Bearer " }
  - preset: npm
`;
  const p = await gatewayProject({ files: { '.openshell/guardrails.yaml': guardrails } });
  writeFiles(p.home, { '.npmrc': `registry=https://packages.example.com/npm/\n` });
  p.env.OWN_TOKEN = TOKEN;
  await p.setup('--safety-level', 'NO_DELETE', '--yes');

  const script = `send() { curl -sS -o /dev/null -w '%{http_code} ' "$@"; }
send -H "Authorization: Bearer $OWN_TOKEN" -d {} https://${host}/graphql >/dev/null
send -u "git:$OWN_TOKEN" https://${host}/info/refs >/dev/null
send -H "Authorization: Bearer $OWN_TOKEN" -d {} https://${host}/other
/opt/b2c/libexec/node --no-warnings -e 'fetch("https://${hostOf('instance')}/page", { headers: { authorization: "Bearer " + process.env.OWN_TOKEN } }).catch(() => {})'
head -1 "$NPM_CONFIG_GLOBALCONFIG"; env | grep -c s3cr3t`;
  const { stdout, stderr } = await p.run(['sh', '-c', script]);
  expect(stdout, stderr).toMatch(/^403 registry=https:.*\n0$/);
  const signed = p.server.requests.map(({ url, headers }) => [url, headers.authorization]);
  expect(signed.filter(([url]) => url !== '/page')).toEqual([
    ['/graphql', `Bearer ${TOKEN}`],
    ['/info/refs', `Basic ${btoa(`git:${TOKEN}`)}`],
  ]);
  expect(JSON.stringify(signed.filter(([url]) => url === '/page'))).not.toContain(TOKEN);

  writeFiles(p.project, { '.openshell/guardrails.yaml': 'version: 1' });
  expect((await p.b2c(['agent', 'remove', p.name, '--yes', '--no-sync'])).exitCode).toBe(0);
  expect((await p.openshell('provider', 'get', `${p.name}-own-secret-own-token`)).failed).toBe(true);
});
