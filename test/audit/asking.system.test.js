import { appendFileSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseTime } from '../../src/audit/time.js';
import { START, auditWorkspace, jsonLines } from '../support/audit.js';
import { DW_JSON } from '../support/cli.js';

const DAY = 86_400_000;
const EVENTS = [
  {},
  {
    timestamp_ms: START + DAY,
    action: 'DELETE https://api.example.com/a/b',
    outcome: 'denied',
    outcome_detail: 'no',
  },
  {
    timestamp_ms: START + 2 * DAY,
    action: 'CONNECT 192.0.2.1:22',
    outcome: 'denied',
    params_json: '{"count":40}',
  },
  { timestamp_ms: START + 3 * DAY, source: 'guard', actor: 'other', action: 'get_x', outcome: 'timeout' },
];
const HOSTILE = { actor: '=1+1', action: '@SUM(A1);=2\u001b[2J\u009b\u202e\n"x",y', outcome_detail: ' -3' };

async function logged(events = EVENTS, files = {}) {
  const space = auditWorkspace(files);
  return {
    ...space,
    files: await space.write('log', events),
    audit: (...args) => space.b2c(['audit', ...args]),
  };
}

describe('list', () => {
  test.each([
    [[], [1, 2, 3, 4]],
    [
      ['--since', '2026-10-27', '--until', '2026-10-28'],
      [2, 3],
    ],
    [['--outcome', 'Denied', '--action', '* https://*/b'], [2]],
    [['--outcome', 'success,timeout', '--actor', 'oth*'], [4]],
    [['--action', 'DELETE'], []],
    [
      ['--action', 'DELETE *', '--action', 'get_*'],
      [2, 4],
    ],
  ])('%j', async (flags, expected) => {
    const { audit, stored } = await logged();
    const { stdout, exitCode } = await audit('list', '--json', ...flags);
    expect([exitCode, jsonLines(stdout)]).toEqual([0, expected.map((seq) => stored('log')[seq - 1])]);
  });

  test.each(['{PUT,DELETE} *', 'delete *', 'get_?'])('says why --action %j matches nothing', async (glob) => {
    const { audit } = await logged();
    expect((await audit('list', '--json', '--action', glob)).stderr).toContain('only * is special');
  });

  test('--max-denials counts denials, those of a flood too, among the matches', async () => {
    const { audit, files } = await logged();
    expect((await audit('list', '--max-denials', '41')).exitCode).toBe(0);
    expect(await audit('list', '--max-denials', '40')).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining('41 denials'),
    });
    expect((await audit('list', '--max-denials', '0', '--until', '2026-10-26')).exitCode).toBe(0);
    rmSync(files.log);
    expect(await audit('list', '--max-denials', '0')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('deleted'),
    });
  });

  test("an agent's text cannot steer the terminal, and damaged lines are counted", async () => {
    const { audit, files } = await logged([HOSTILE]);
    appendFileSync(files.log, 'null\n{"action":1}\n{"v":1,"se');
    const [table, json] = [await audit('list'), await audit('list', '--json')];
    expect(table.stdout.split('\n')).toHaveLength(2);
    expect(table.stderr).toContain('2 damaged lines');
    expect(table.stdout.replace('\n', '') + json.stdout).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(JSON.parse(json.stdout)).toMatchObject(HOSTILE);
  });

  test.each([
    [['--outcome', 'denid'], 'Did you mean denied?'],
    [['--since', '01/02/2026'], 'is not a time'],
    [['--since', '1h', '--until', '2h'], 'later than --until'],
    [['--max-denials', '-1'], 'not a number'],
    [['--name', 'lag'], 'Did you mean log?'],
  ])('refuses %j', async (flags, message) => {
    const { audit } = await logged();
    expect(await audit('list', ...flags)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

test('times can be ages, dates, ISO times and Unix time', () => {
  const same = [
    '2h',
    '120m',
    '2026-10-26 09:00',
    '2026-10-26T11:00:00+02:00',
    ' 2026-10-26t09:00:00.000z',
    '1793005200',
    `${START}`,
  ];
  for (const text of same) expect(parseTime(text, '--since', START + 7_200_000), text).toBe(START);
  for (const text of ['2026-02-30', '2026-13-01', '2026-10-26T25:00', '5', '1M', '']) {
    expect(() => parseTime(text, '--since'), text).toThrow('is not a time');
  }
});

describe('export', () => {
  test('a file named .csv gets CSV, unless --format says otherwise', async () => {
    const { audit, project } = await logged();
    await audit('export', '--output', 'a.csv');
    await audit('export', '--output', 'b.csv', '--format', 'json');
    expect(readFileSync(join(project, 'a.csv'), 'utf8')).toMatch(/^seq,time,/);
    expect(JSON.parse(readFileSync(join(project, 'b.csv'), 'utf8'))).toHaveLength(4);
  });

  test('json is one array, also when empty', async () => {
    const { audit, stored } = await logged(Array(600).fill(HOSTILE));
    expect(JSON.parse((await audit('export', '--format', 'json')).stdout)).toEqual(stored('log'));
    expect(JSON.parse((await audit('export', '--actor', 'nobody')).stdout)).toEqual([]);
  });

  test('ocsf has a class for requests, connections and the rest', async () => {
    const { audit } = await logged();
    expect(jsonLines((await audit('export', '--format', 'ocsf')).stdout)).toMatchObject([
      { type_uid: 400203, action_id: 1, time: START, metadata: { version: '1.8.0', sequence: 1 } },
      {
        class_uid: 4002,
        action_id: 2,
        status_detail: 'no',
        http_request: { http_method: 'DELETE', url: { path: '/a/b' } },
      },
      { class_uid: 4001, count: 40, dst_endpoint: { ip: '192.0.2.1', port: 22 } },
      { class_uid: 0, status_id: 2, message: 'get_x' },
    ]);
  });

  test('ocsf names a WebDAV verb only where version 1.8.0 allows any text', async () => {
    const { audit } = await logged([{ action: 'PROPFIND https://api.example.com/a' }]);
    const [event] = jsonLines((await audit('export', '--format', 'ocsf')).stdout);
    expect(event).toMatchObject({ activity_id: 99, activity_name: 'PROPFIND' });
    expect(event.http_request).not.toHaveProperty('http_method');
  });

  test('csv has one line for each entry, and no formula', async () => {
    const { audit, project } = await logged([HOSTILE]);
    await audit('export', '--format', 'CSV', '--output', 'out.csv');
    const [header, row, end] = readFileSync(join(project, 'out.csv'), 'utf8').split('\r\n');
    expect([header.split(',').length, end]).toEqual([12, '']);
    expect(row).toContain(String.raw`,'=1+1,"'@SUM(A1);'=2\u001b[2J\u009b\u202e\u000a""x"",y",success, '-3,`);
  });

  test('a failed export leaves no file, and none can replace the log', async () => {
    const { audit, project, files } = await logged();
    expect((await audit('export', '-o', files.log)).exitCode).toBe(2);
    expect((await audit('export', '-o', 'no/such.json')).stderr).toContain('its folder does not exist');
    rmSync(files.log);
    expect((await audit('export', '-o', 'out.json')).exitCode).toBe(1);
    expect(readdirSync(project)).toEqual([]);
  });
});

describe('without --name', () => {
  const chosen = async (audit) => JSON.parse((await audit('verify', '--json')).stdout);

  test("takes the only log, lists several, and prefers the project's", async () => {
    const { audit, write } = await logged(EVENTS, { 'dw.json': DW_JSON });
    expect((await chosen(audit)).file).toMatch(/\/log\.jsonl$/);
    await write('mcp-files', [{}]);
    expect((await chosen(audit)).error).toMatchObject({
      exitCode: 2,
      hint: expect.stringContaining('log, mcp-files'),
    });
    await write('b2c-abcd-001', [{}]);
    expect((await chosen(audit)).file).toMatch(/b2c-abcd-001\.jsonl$/);
  });

  test('finds a sandbox that this project set up under another name', async () => {
    const { audit, write } = await logged(EVENTS, { 'dw.json': DW_JSON, '.openshell/mine/policy.yaml': '' });
    await write('mine', [{}]);
    expect((await chosen(audit)).file).toMatch(/mine\.jsonl$/);
  });

  test('says how a log starts; with --name, a broken configuration does not matter', async () => {
    const { b2c, write } = auditWorkspace({ 'dw.json': '{' });
    expect(await b2c(['audit', 'list'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('b2c agent run'),
    });
    await write('log', [{}]);
    expect(await b2c(['audit', 'list', '--name', 'log'])).toMatchObject({ exitCode: 0, stderr: '' });
  });
});
