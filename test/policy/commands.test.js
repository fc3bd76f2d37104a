import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { DW_JSON, workspace, writeFiles } from '../support/cli.js';
import { DATA, NODE, sandboxPolicy, smallPolicy } from '../support/policies.js';

describe('policy check', () => {
  test('gives the verdict, the rule and a change that really allows the request', async () => {
    const args = [
      'policy',
      'check',
      'delete',
      `https://${DATA}/products/a(1)*`,
      '--safety-level',
      'no-delete',
    ];
    const { b2c } = workspace({ 'dw.json': DW_JSON });
    const denied = await b2c(args);
    expect(denied.exitCode).toBe(3);
    expect(denied.stdout).toMatch(/^denied .*\n {2}Why: .*deletes.*level NO_DELETE.*\n {2}To allow it: /);

    const rules = [JSON.parse(/\{.*\}/.exec(denied.stdout)[0])];
    const changed = workspace({ 'dw.json': { ...DW_JSON, safety: { rules } } });
    const allowed = await changed.b2c([...args, '--json']);
    expect(allowed.exitCode).toBe(0);
    expect(JSON.parse(allowed.stdout)).toEqual({
      allowed: true,
      reason: expect.stringContaining('Safety Mode rule 1'),
    });
    expect((await changed.b2c(args.with(3, `https://${DATA}/products/a(1)b`))).exitCode).toBe(3);
  });

  test('counts a JWT key as a login, as the embedded sandbox does', async () => {
    const settings = { hostname: DW_JSON.hostname, 'client-id': DW_JSON['client-id'] };
    const check = (dwJson) =>
      workspace({ 'dw.json': dwJson }).b2c(['policy', 'check', 'GET', `https://${DATA}/sites`]);
    expect((await check(settings)).exitCode).toBe(3);
    expect((await check({ ...settings, 'jwt-key-path': 'key.pem' })).exitCode).toBe(0);
  });

  test('names the flag that opens another host', async () => {
    const { stdout } = await workspace({ 'dw.json': DW_JSON }).b2c([
      'policy',
      'check',
      'GET',
      'api.example.com:8443',
    ]);
    expect(stdout).toContain('--allow-host api.example.com:8443');
  });

  test.each([
    ['PUT https://api.example.com/a', /level: READ_ONLY, allow: \[\{ method: PUT, path: "\/a"/],
    ['GET https://undefined/a', /no real host/],
    ['POST https://api.anthropic.com/v1/messages', /--agent claude/],
    [`GET http://${DW_JSON.hostname}/`, /GET http:[^]*no flag opens another port/],
    ['GET https://other.demandware.net/', /Configure this B2C host/],
    [`PUT https://${DATA}/products/${'a'.repeat(1100)}`, /To allow it: Use --safety-level NO_UPDATE/],
    [`PUT https://${DATA}/products/${'('.repeat(30)}`, /To allow it: Use --safety-level NO_UPDATE/],
  ])('offers no change that would fail: case %#', async (request, remedy) => {
    const args = ['policy', 'check', ...request.split(' '), '--safety-level', 'READ_ONLY'];
    expect((await workspace({ 'dw.json': DW_JSON }).b2c(args)).stdout).toMatch(remedy);
  });

  test.each([
    ['POST https://api.example.com/v1/chat', []],
    ['POST https://api.example.com/v1/a%20b:run', ['--allow-host', 'api.example.com']],
    ['DELETE https://api.example.com/*', []],
  ])('the lines that it gives for %s allow that, and nothing on the instance', async (request, flags) => {
    const { b2c, project } = workspace({ 'dw.json': DW_JSON });
    const check = (line) =>
      b2c(['policy', 'check', ...line.split(' '), '--safety-level', 'READ_ONLY', ...flags]);
    const { stdout } = await check(request);
    expect(stdout).not.toContain('--safety-level');
    writeFiles(project, { '.openshell/guardrails.yaml': stdout.slice(stdout.indexOf('\nhosts:')) });
    expect((await check(request)).exitCode).toBe(0);
    expect((await check(`PUT https://${DATA}/products/a`)).exitCode).toBe(3);
  });

  test('judges many requests against a file, with no configuration, as Windows saves both', async () => {
    const base = { host: 'API.example.com', method: 'GET', path: '/a', note: 'ignored' };
    const requests = [
      base,
      { ...base, method: 'PUT' },
      { ...base, binary: '/usr/bin/curl' },
      { ...base, binary: '/usr/bin/curl', ancestors: [NODE] },
    ];
    const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n\r\n`;
    const { b2c } = workspace({
      'p.yaml': windows(stringify(smallPolicy())),
      'r.jsonl': windows(requests.map((request) => JSON.stringify(request)).join('\n')),
    });
    const { stdout, exitCode } = await b2c([
      'policy',
      'check',
      '--policy',
      'p.yaml',
      '--requests',
      'r.jsonl',
      '--json',
    ]);
    expect(stdout.split('\n').map((line) => JSON.parse(line).allowed)).toEqual([true, false, false, true]);
    expect(exitCode).toBe(0);
  });

  test('names a bad line without quoting it', async () => {
    const { b2c } = workspace({
      'dw.json': DW_JSON,
      'r.jsonl': '{"host":"a","method":"GET","path":"/"}\n{s3cr3t',
    });
    const { stdout, stderr, exitCode } = await b2c(['policy', 'check', '--requests', 'r.jsonl']);
    expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 2 });
    expect(stderr).toContain('r.jsonl, line 2');
    expect(stderr).not.toContain('s3cr3t');
  });
});

describe('a policy file', () => {
  const check = (text, path = '/a') =>
    workspace({ 'p.yaml': text }).b2c([
      'policy',
      'check',
      '--policy',
      'p.yaml',
      'GET',
      `https://api.example.com${path}`,
    ]);
  const withPath = (path) => stringify(smallPolicy({ rules: [{ allow: { method: 'GET', path } }] }));
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);

  test.each([
    [
      'a misspelt field',
      stringify(smallPolicy()).replace('enforcement', 'enforcment'),
      /line 8: "enforcment".*Did you mean enforcement/,
    ],
    ['a wrong type', stringify(smallPolicy({ port: 'https' })), /line 6: port/],
    ['a repeated key', 'version: 1\nversion: 1\n', /line 2/],
    ['a broken glob', withPath('/{a'), /line 10: a glob does not compile/],
    ['nothing in it', '', /not a valid OpenShell policy/],
    ['over 4 MiB', `#${' '.repeat(4 * 1024 * 1024)}`, /limit of 4 MiB/],
    ['an alias bomb', ['a0: &a0 [x]', ...bomb].join('\n'), /alias/],
    ['deep nesting', `version: ${'['.repeat(4_000_000)}`, /line 1: it is nested more than 100 deep/],
    ['two documents', 'version: 1\n---\nversion: 1\n', /line 2: a second document/],
  ])('with %s is refused', async (_, text, message) => {
    const { stderr, exitCode } = await check(text);
    expect(stderr).toMatch(message);
    expect(exitCode).toBe(2);
  });

  test('with a glob that makes a regular expression backtrack is answered', async () => {
    expect((await check(withPath(`/${'*a'.repeat(50)}b`), `/${'a'.repeat(4000)}`)).exitCode).toBe(3);
  });

  test.each([
    [{ enforcement: undefined }, 'blocks nothing'],
    [{ protocol: undefined }, 'no request rule applies'],
    [{ credential_binding: { provider: 'dev-webdav' } }, "not that secret's own host"],
    [{ host: 'other.demandware.net', credential_binding: { provider: 'dev-client-secret' } }, 'own host'],
    [{ deny_rules: [] }, 'A gateway would refuse'],
  ])('with %j draws a warning', async (change, warning) => {
    expect((await check(stringify(smallPolicy(change)))).stderr).toContain(warning);
  });
});

describe('policy show', () => {
  test('shows services, exceptions, the places of secrets and the blind spots', async () => {
    const { stdout } = await workspace({ 'dw.json': DW_JSON }).b2c([
      'policy',
      'show',
      '--safety-level',
      'NO_DELETE',
    ]);
    expect(stdout).toMatch(/WebDAV +yes +yes +no/);
    expect(stdout).toMatch(/WebDAV +refused .*MOVE and COPY/);
    expect(stdout).toMatch(/SFCC_CLIENT_SECRET +account.demandware.com\/dwsso/);
    expect(stdout).toContain('cannot tell apart');
    expect(stdout).not.toContain('s3cr3t');
  });

  test('says in the table where a rule overrules the level, and lists a closed service once', async () => {
    const rules = [
      { method: 'DELETE', path: '/on/demandware.servlet/webdav/Sites/Temp/*', action: 'allow' },
      { job: '*', action: 'block' },
      { method: 'DELETE', action: 'block' },
      { method: 'POST', action: 'confirm' },
    ];
    const safety = { level: 'READ_ONLY', rules };
    const { stdout } = await workspace({ 'dw.json': { ...DW_JSON, safety } }).b2c(['policy', 'show']);
    expect(stdout).toMatch(/WebDAV +yes +no, except by rule 4 +no, except by rule 1 /);
    expect(stdout).toMatch(/OCAPI +yes, except by 2 rules /);
    expect(stdout).toMatch(/Analytics +- +ask +- /);
    expect((await workspace().b2c(['policy', 'show'])).stdout.match(/Documentation/g)).toHaveLength(1);
  });

  test('shows a policy file, whose text stays text', async () => {
    const { b2c } = workspace({
      'p.yaml': smallPolicy({ deny_rules: [{ method: 'GET', path: '/\u001b[2J]' }] }),
    });
    const { stdout } = await b2c(['policy', 'show', '--policy', 'p.yaml']);
    expect(stdout).toMatch(/api.example.com:443 +1 rule +no +no/);
    expect(stdout).toContain('\\u001b');
  });
});

describe('policy diff', () => {
  async function diff(before, after) {
    const { stdout, exitCode } = await workspace({ 'a.yaml': before, 'b.yaml': after }).b2c([
      'policy',
      'diff',
      'a.yaml',
      'b.yaml',
      '--json',
    ]);
    return { ...JSON.parse(stdout), exitCode };
  }
  const denying = { deny_rules: [{ method: 'GET', path: '/admin/**' }] };
  const base = smallPolicy(denying);

  test.each([
    ['a new host', smallPolicy({ ...denying, host: '*.example.com' }), 'reachable'],
    ['a new port', smallPolicy({ ...denying, port: undefined, ports: [443, 8443] }), ':8443'],
    [
      'a new program',
      smallPolicy(denying, { binaries: [{ path: NODE }, { path: '/usr/bin/curl' }] }),
      '/usr/bin/curl',
    ],
    ['a lost deny rule', smallPolicy(), 'no longer denies'],
    ['audit', smallPolicy({ ...denying, enforcement: 'audit' }), 'no longer enforced'],
    ['tls: skip', smallPolicy({ ...denying, tls: 'skip' }), 'no longer inspected'],
    ['an encoded slash', smallPolicy({ ...denying, allow_encoded_slash: true }), 'encoded slash'],
    ['a bound secret', smallPolicy({ ...denying, credential_binding: { provider: 'dev-mrt' } }), 'dev-mrt'],
    ['private addresses', smallPolicy({ ...denying, allowed_ips: ['192.0.2.0/24'] }), '192.0.2.0/24'],
    [
      'a wider file system',
      smallPolicy(denying, {}, { filesystem_policy: { read_write: ['/usr/local'] } }),
      '/usr/local is writable',
    ],
    ['what it cannot judge', smallPolicy({ ...denying, protocol: 'graphql' }), 'possible widening'],
  ])('sees %s', async (_, after, words) => {
    const { widened, exitCode } = await diff(base, after);
    expect(widened.map(({ what }) => what).join('\n')).toContain(words);
    expect(exitCode).toBe(3);
  });

  test('goes by meaning, not by text', async () => {
    const allow = (...rules) => ({ rules: rules.map(([method, path]) => ({ allow: { method, path } })) });
    const spelt = smallPolicy(allow(['get', '/*'], ['GET', '/*/**'], ['OPTIONS', '**']));
    expect(await diff(smallPolicy({ access: 'read-only' }), spelt)).toEqual({
      widened: [],
      narrowed: [],
      exitCode: 0,
    });
  });

  test('a stricter level only narrows, and a looser one only widens', async () => {
    const rules = [
      { job: 'sfcc-site-archive-export', action: 'allow' },
      { job: '*', action: 'block' },
    ];
    const [strict, loose] = ['READ_ONLY', 'NO_DELETE'].map((level) => sandboxPolicy({ level, rules }));
    const down = await diff(loose.yaml, strict.yaml);
    expect(down).toMatchObject({ widened: [], exitCode: 0 });
    const up = await diff(strict.yaml, loose.yaml);
    expect(up).toMatchObject({ narrowed: [], exitCode: 3 });
    expect(up.widened.length).toBeGreaterThan(10);
    for (const { request } of up.widened) {
      expect([strict.answers(request).compiled, loose.answers(request).compiled]).toEqual([false, true]);
    }
  });

  test('reports a possible widening where globs are too many to compare', async () => {
    const withTail = (tail) =>
      smallPolicy({ rules: [{ allow: { method: 'GET', path: `/*a${tail.repeat(24)}` } }] });
    const { widened } = await diff(withTail('?'), withTail('[a-z]'));
    expect(widened).toEqual([{ what: expect.stringContaining('possible widening') }]);
  });
});
