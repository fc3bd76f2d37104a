import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { toAuditEvent } from '../../src/openshell/logs/event.js';
import { emptyResult, importStretch } from '../../src/openshell/logs/import.js';
import { parseLogLine } from '../../src/openshell/logs/text.js';
import { writeRecord } from '../../src/base/host/records.js';
import { agreedPath } from '../../src/openshell/records.js';
import { START, auditWorkspace, jsonLines, logLine, requestLine } from '../support/audit.js';
import { DW_JSON } from '../support/cli.js';
import { standIns } from '../support/stand-ins.js';

const NAME = 'b2c-abcd-001';
const requests = (from, to) =>
  Array.from({ length: to - from }, (_, index) =>
    requestLine((from + index) * 1000, 'GET', `/${from + index}`),
  );
const record = (uid) =>
  JSON.stringify({
    class_uid: 4002,
    time: START,
    action_id: 1,
    metadata: { uid },
    http_request: { http_method: 'GET', url: { hostname: 'api.example.com', port: 443, path: '/0' } },
  });

async function store(name, lines) {
  const result = emptyResult(name);
  await importStretch(
    { name, log: name },
    lines.map((line) => `${line}\n`),
    result,
    { warn: () => undefined },
  );
  return result;
}

describe('a line', () => {
  test.each([
    [
      'NET:OPEN [MED] DENIED /opt/my (x)/node(7) -> H.example.com:8443/udp [policy:- engine:opa] [reason:a [b] c] k=v',
      {
        action: 'CONNECT h.example.com:8443',
        actor: '/opt/my (x)/node',
        outcome: 'denied',
        outcome_detail: 'a [b] c',
      },
    ],
    [
      'HTTP:GET [INFO] ALLOWED /bin/curl(3) -> GET http://h.example.com/a?key=s3cr3t [policy:k engine:opa]',
      { action: 'GET http://h.example.com/a', actor: '/bin/curl', outcome: 'success' },
    ],
    [
      'HTTP:PUT [MED] DENIED PUT http://h.example.com:443/a(1) [attempt:2 reason:PUT /a?key=s3cr3t failed]',
      { action: 'PUT https://h.example.com/a(1)', actor: 'box', outcome_detail: 'PUT /a failed' },
    ],
    [
      'HTTP:GET [HIGH] DENIED GET  [policy:k engine:credential-binding] [reason:credential_endpoint_mismatch]',
      { action: 'GET (no URL was logged)', outcome: 'denied' },
    ],
    [
      'HTTP:GET [INFO] ALLOWED GET http://h.example.com:443/DENIED[reason:x] [policy:k engine:l7]',
      { action: 'GET https://h.example.com/DENIED[reason:x]', outcome: 'success', outcome_detail: null },
    ],
    ['NET:FAIL [LOW] h.example.com:443', { action: 'NET:FAIL', outcome: 'error' }],
    ['PROC:LAUNCH [INFO] bash(41) [cmd:login s3cr3t]', { action: 'PROC:LAUNCH', outcome_detail: 'bash(41)' }],
    ['EVENT [INFO] Something happened', { action: 'EVENT', outcome_detail: 'Something happened' }],
  ])('%s', (message, expected) => {
    for (const line of [logLine(5, message), `2026-10-26T09:00:00.005Z OCSF ${message}`]) {
      expect(toAuditEvent(parseLogLine(line).seen, 'box')).toMatchObject({
        ...expected,
        timestamp_ms: START + 5,
      });
    }
  });

  test('that is damaged anywhere is read or refused, and never throws', () => {
    const lines = fc.constantFrom(
      requestLine(0, 'PUT', '/a', 'DENIED'),
      record('1'),
      `2026-10-26T09:00:00Z OCSF-JSON ${record('1')}`,
    );
    const property = fc.property(lines, fc.nat(250), fc.nat(20), fc.string(), (line, at, length, text) => {
      const seen = parseLogLine(line.slice(0, at) + text + line.slice(at + length))?.seen;
      if (seen) expect(toAuditEvent(seen, 'box').action).toBeTypeOf('string');
    });
    fc.assert(property, { seed: 5, numRuns: 3000 });
  });
});

describe('overlap', () => {
  test('stretches in any order add each event once, and twins twice', async () => {
    const { stored } = auditWorkspace();
    const moments = fc.array(fc.array(fc.constantFrom('/a', '/b'), { minLength: 1, maxLength: 3 }), {
      minLength: 1,
      maxLength: 8,
    });
    let run = 0;
    const property = fc.asyncProperty(
      moments,
      fc.array(fc.tuple(fc.nat(24), fc.nat(24)), { maxLength: 4 }),
      async (paths, cuts) => {
        const name = `log-${run++}`;
        // Far apart, and out of order.
        const lines = paths.flatMap((same, index) =>
          same.map((path) => requestLine(((index * 5) % 8) * 100_000, 'GET', path)),
        );
        for (const [from, to] of cuts) await store(name, lines.slice(from, to));
        await store(name, lines);
        const kept = stored(name).map((entry) =>
          requestLine(entry.timestamp_ms - START, 'GET', entry.action.slice(-2)),
        );
        expect(kept.sort()).toEqual(lines.sort());
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 40 });
  });

  test('ids tell JSON twins apart, and text matches either', async () => {
    auditWorkspace();
    expect(await store('log', [record('1')])).toMatchObject({ added: 1 });
    expect(await store('log', [record('2')])).toMatchObject({ added: 1 });
    expect(await store('log', [record('2'), ...requests(0, 1)])).toMatchObject({ added: 0, known: 2 });
  });

  test('paths lose their customer data while the sandbox hides it, and no event is stored twice for that', async () => {
    const { stored } = auditWorkspace();
    const paths = ['/s/-/dw/data/v25_6/users/pberg', '/Impex/pat%40example.com.csv', '/products/7'];
    const lines = paths.map((path, index) => requestLine(index, 'GET', path, 'DENIED'));
    const setUp = (input) => writeRecord(agreedPath('/project', NAME), { version: 1, name: NAME, input });
    setUp({ customerData: { mode: 'block' } });
    await store(NAME, lines);
    setUp({});
    expect(await store(NAME, lines)).toMatchObject({ added: 0, known: 3 });
    expect(stored(NAME).map(({ action }) => action.split('/').at(-1))).toEqual([
      '~masked~',
      '~masked~.csv',
      '7',
    ]);
    await store('other', lines);
    expect(stored('other')[0].action).toContain('pberg');
  });

  test('syncs at the same time store nothing twice', async () => {
    const { b2c, stored } = auditWorkspace({ 'saved.log': requests(0, 4000).join('\n') });
    await Promise.all([1, 2, 3].map(() => b2c(['audit', 'sync', '--name', 'log', '--from', 'saved.log'])));
    expect(stored('log')).toHaveLength(4000);
  });
});

describe('--from', () => {
  test('reads a file as Windows saves it, counts what it does not understand, and leaves a cut line for later', async () => {
    const [first, last] = requests(0, 2);
    const text = `\ufeff${first}  \r\n\r\nnonsense\r\n{"a":1}\r\n[1793005200.680] [gateway] [INFO ] [x] Hello\r\n`;
    const { b2c, stored } = auditWorkspace({ 'cut.log': text + last.slice(0, -28) });
    const sync = (file, input) => b2c(['audit', 'sync', '--name', 'log', '--from', file], { input });
    expect(await sync('cut.log')).toMatchObject({
      stdout: 'log: 1 entry added, 0 already stored, 1 diagnostic line left out, 3 lines not understood.',
      stderr: expect.stringContaining('The first is line 3.'),
    });
    await sync('-', text + last);
    expect(stored('log').map(({ action }) => action.slice(-2))).toEqual(['/0', '/1']);
  });

  test.each([
    ['missing.log', 'does not exist'],
    ['.', 'Cannot read'],
    ['utf16.log', 'saved as UTF-8'],
  ])('refuses %s, and starts no log', async (file, message) => {
    const { b2c } = auditWorkspace({ 'utf16.log': Buffer.from(`\ufeff${requests(0, 1)[0]}`, 'utf16le') });
    const result = await b2c(['audit', 'sync', '--name', 'log', '--from', file]);
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
    expect((await b2c(['audit', 'list'])).stderr).toContain('no audit log yet');
  });
});

describe('from the gateway', () => {
  function withGateway() {
    const space = auditWorkspace({ 'dw.json': DW_JSON });
    const gateway = standIns(space);
    gateway.addSandbox(NAME);
    return { ...space, gateway, audit: (...args) => space.b2c(['audit', ...args]) };
  }

  test('says when the gateway has forgotten lines, and only then', async () => {
    const { audit, gateway, stored } = withGateway();
    gateway.configure({ gateways: ['local', 'remote'] });
    gateway.log(NAME, requests(0, 2001));
    expect((await audit('sync', '--gateway', 'remote')).stderr).toContain('may be a gap before');
    expect(gateway.calls().at(-1).argv).toContain('remote');
    gateway.log(NAME, requests(2001, 2010));
    expect(await audit('sync')).toMatchObject({
      stderr: '',
      stdout: expect.stringContaining('9 entries added'),
    });
    gateway.log(NAME, requests(2010, 4020));
    expect((await audit('sync')).stderr).toContain('gap from 2026-10-26 09:33:29 to 2026-10-26 09:33:40');
    expect(JSON.parse(stored(NAME)[2009].params_json).gap_since_ms).toBe(START + 2009_000);
    expect(await audit('sync', '--name', 'other')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('not found'),
    });
  });

  test('a log that reaches back to the creation of a sandbox has no gap, and any other first one is marked', async () => {
    const createdAt = (seconds) => ({
      created_at: new Date(START + seconds * 1000).toISOString().slice(0, 19).replace('T', ' '),
    });
    const { audit, gateway, stored } = withGateway();
    gateway.addSandbox(NAME, createdAt(0));
    gateway.log(NAME, requests(100, 101));
    await audit('sync');
    expect(JSON.parse(stored(NAME)[0].params_json).gap_since_ms).toBe(START);
    expect((await audit('list')).stderr).toContain('before entry 1. How many cannot be known.');

    gateway.addSandbox(NAME, createdAt(200));
    writeFileSync(gateway.store.logFile(NAME), '');
    gateway.log(NAME, requests(201, 202));
    expect((await audit('sync')).stderr).toBe('');
  });

  test('list syncs first, unless told not to, and still answers when that fails', async () => {
    const { audit, gateway } = withGateway();
    const listed = async (...flags) => {
      const { stdout, stderr } = await audit('list', '--json', ...flags);
      return [jsonLines(stdout).length, stderr];
    };
    gateway.log(NAME, requests(0, 2));
    expect(await listed()).toEqual([2, expect.stringContaining('2 entries added')]);
    gateway.log(NAME, requests(2, 3));
    expect(await listed('--no-sync')).toEqual([2, '']);
    gateway.failOnce('sandbox get');
    expect(await listed()).toEqual([2, expect.stringContaining('may be missing')]);
  });

  test('--follow outlasts a lost connection, beside other syncs, until it is interrupted', async () => {
    const { audit, gateway, stored } = withGateway();
    const until = (amount) =>
      vi.waitFor(() => expect(stored(NAME)).toHaveLength(amount), { timeout: 60_000 });
    gateway.log(NAME, requests(0, 2));
    gateway.failOnce('--tail');
    const following = audit('sync', '--follow');
    onTestFinished(() => void following.kill());
    await until(2);
    gateway.log(NAME, [...requests(2, 3), ...requests(2, 3)]);
    await until(4);
    await audit('sync');
    gateway.log(NAME, requests(3, 4));
    await until(5);
    following.kill('SIGINT');
    expect(await following).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('Connecting again'),
    });
    expect(stored(NAME)).toHaveLength(5);
  });
});
