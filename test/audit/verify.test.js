import { appendFileSync, copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openLog } from '../../src/audit/log.js';
import { findEntries } from '../../src/audit/read/query.js';
import { parseKeptHead, verifyLog } from '../../src/audit/read/verify.js';
import { auditWorkspace, event } from '../support/audit.js';

const some = (amount) => Array.from({ length: amount }, (_, index) => ({ action: `tool_${index}_é` }));
const linesOf = (files) => readFileSync(files.log, 'utf8').split('\n').slice(0, -1);
const rewrite = (files, lines) => writeFileSync(files.log, lines.map((line) => `${line}\n`).join(''));

/** Each changes the lines at `i`, which is before `j`, and gives the kind and the entry that must be named. */
const CHANGES = {
  edit: (lines, i) => ((lines[i] = lines[i].replace('success', 'denied')), ['edited', i + 1]),
  renumber: (lines, i) => ((lines[i] = lines[i].replace(/"seq":\d+/, '"seq":999')), ['edited', i + 1]),
  remove: (lines, i, j) => (lines.splice(i, j - i), ['removed', i + 1]),
  forge: (lines, i) => (lines.splice(i, 0, lines[i].replace('agent-run', 'forged')), ['inserted', i + 1]),
  forgeLast: (lines) => [
    'inserted',
    lines.push(lines.at(-1).replace(/"seq":\d+/, `"seq":${lines.length + 1}`)),
  ],
  blank: (lines, i) => (lines.splice(i, 0, ''), ['inserted', i + 1]),
  repeat: (lines, i, j) => (lines.splice(j, 0, lines[i]), ['inserted', j + 1]),
  anticipate: (lines, i, j) => (lines.splice(i, 0, lines[j]), ['inserted', i + 1]),
  swap: (lines, i, j) => (([lines[i], lines[j]] = [lines[j], lines[i]]), ['moved', i + 1]),
  moveBack: (lines, i, j) => (lines.splice(j, 0, ...lines.splice(i, 1)), ['moved', i + 1]),
  moveAhead: (lines, i, j) => (lines.splice(i, 0, ...lines.splice(j, 1)), ['moved', i + 1]),
  truncate: (lines, i) => (lines.splice(i), ['truncated', i + 1]),
};

test.each(Object.keys(CHANGES))(
  'names the first entry after: %s; and appending heals nothing',
  async (change) => {
    const { write } = auditWorkspace();
    const actions = fc.array(fc.string({ unit: 'binary' }), { minLength: 2, maxLength: 12 });
    let run = 0;
    const property = fc.asyncProperty(actions, fc.nat(), fc.nat(), async (texts, a, b) => {
      const files = await write(
        `log-${run++}`,
        texts.map((text) => ({ outcome_detail: text })),
      );
      expect(verifyLog(files)).toMatchObject({ ok: true, entries: texts.length });
      const lines = linesOf(files);
      const i = a % (lines.length - 1);
      const [kind, seq] = CHANGES[change](lines, i, i + 1 + (b % (lines.length - 1 - i)));
      rewrite(files, lines);
      expect(verifyLog(files)).toMatchObject({ ok: false, kind, seq, entries: seq - 1 });
      await write(files.name, some(15));
      expect(verifyLog(files)).toMatchObject({ ok: false, seq });
    });
    await fc.assert(property, { seed: 5, numRuns: 30 });
  },
);

test('notices any changed byte, and a cut at any byte that loses something', async () => {
  const files = await auditWorkspace().write('log', some(3));
  const original = readFileSync(files.log);
  for (let at = 0; at < original.length; at += 1) {
    writeFileSync(
      files.log,
      original.map((byte, index) => (index === at ? byte ^ 1 : byte)),
    );
    expect(verifyLog(files).ok, `byte ${at}`).toBe(false);
    writeFileSync(files.log, original.subarray(0, at));
    expect(verifyLog(files).ok, `cut at ${at}`).toBe(at === original.length - 1);
  }
});

test('a writer killed at any byte leaves a log that verifies, and that the next one continues', async () => {
  const { write } = auditWorkspace();
  const files = await write('log', some(2));
  const [head, acknowledged] = [readFileSync(files.head), readFileSync(files.log).length];
  await write('log', some(2));
  const whole = readFileSync(files.log);
  for (let at = acknowledged; at <= whole.length; at += 1) {
    writeFileSync(files.head, head);
    writeFileSync(files.log, whole.subarray(0, at));
    const { ok, entries, torn } = verifyLog(files);
    expect([ok, Boolean(torn)]).toEqual([true, !/\n$|"mac":"\w+"\}$/.test(whole.subarray(0, at).toString())]);
    await write('log', some(1));
    expect(verifyLog(files)).toMatchObject({ ok: true, entries: entries + 1, torn: undefined });
  }
});

describe('a truncated log never verifies again', () => {
  const LOSSES = {
    'its head is deleted': (files) => rmSync(files.head),
    'its head is emptied': (files) => writeFileSync(files.head, ''),
    'its head is edited to fit': (files) => {
      const { seq, mac } = JSON.parse(linesOf(files).at(-1));
      const head = {
        ...JSON.parse(readFileSync(files.head, 'utf8')),
        seq,
        mac,
        size: readFileSync(files.log).length,
      };
      writeFileSync(files.head, `${JSON.stringify(head).padEnd(255)}\n`);
    },
    'its key is replaced': (files) => writeFileSync(files.key, 'ab'.repeat(32)),
    'its key is deleted': (files) => rmSync(files.key),
    'its key and head are deleted': (files) => [files.key, files.head].forEach((file) => rmSync(file)),
    'it is deleted': (files) => rmSync(files.log),
    'its folder is deleted': (files) => rmSync(dirname(files.log), { recursive: true }),
    'another log takes its place': (files, other) =>
      ['log', 'head'].forEach((part) => copyFileSync(other[part], files[part])),
  };

  test.each(Object.keys(LOSSES))('when %s, whoever appends', async (loss) => {
    const { write } = auditWorkspace();
    const running = await openLog('log');
    const [files, other] = [await write('log', some(5)), await write('other', some(2))];
    await running.append(event());
    rewrite(files, linesOf(files).slice(0, 3));
    LOSSES[loss](files, other);
    expect(verifyLog(files).ok).toBe(false);
    for (const append of [() => write('log', some(9)), () => running.append(event())]) {
      await append().catch((error) => expect(error.message).toMatch(/^Cannot add to the audit log/));
      expect(verifyLog(files).ok).toBe(false);
    }
    rewrite(files, linesOf(files).slice(3));
    expect(verifyLog(files).ok).toBe(false);
  });
});

test('a kept head passes as the log grows, and exposes a return to an earlier state', async () => {
  const { write } = auditWorkspace();
  const files = await write('log', some(2));
  const earlier = [files.log, files.head].map((file) => [file, readFileSync(file)]);
  const kept = parseKeptHead(verifyLog(await write('log', some(2))).head);
  expect(verifyLog(await write('log', some(1)), kept).ok).toBe(true);
  for (const [file, content] of earlier) writeFileSync(file, content);
  expect(verifyLog(files).ok).toBe(true);
  expect(verifyLog(files, kept)).toMatchObject({ kind: 'truncated', seq: 3 });
  expect(verifyLog(await write('log', [{}, {}, {}]), kept)).toMatchObject({ kind: 'edited', seq: 4 });
});

test('names Windows line ends and a wrong key as causes', async () => {
  const files = await auditWorkspace().write('log', some(2));
  rewrite(
    files,
    linesOf(files).map((line) => `${line}\r`),
  );
  expect(verifyLog(files).problem).toMatch(/Windows line ends/);
  writeFileSync(files.key, 'ab'.repeat(32));
  expect(verifyLog(files).problem).toMatch(/wrong key/);
});

test('the command prints the head, takes it back, and exits with 3 on tampering', async () => {
  const { write, b2c, state } = auditWorkspace();
  const files = await write('log', some(3));
  const intact = JSON.parse((await b2c(['audit', 'verify', '--json'])).stdout);
  expect(intact).toEqual({
    ok: true,
    entries: 3,
    file: files.log,
    head: expect.stringMatching(/^3:\w{64}$/),
  });

  appendFileSync(files.log, '{"v":1,"seq":4,"time');
  const torn = await b2c(['audit', 'verify', '--head', intact.head]);
  expect([torn.exitCode, torn.stdout, torn.stderr]).toEqual([
    0,
    expect.stringContaining(intact.head),
    expect.stringMatching(/torn/),
  ]);

  rewrite(files, linesOf(files).toSpliced(1, 1));
  expect(await b2c(['audit', 'verify'])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('Entry 2 was removed'),
  });
  rmSync(files.log);
  expect(await b2c(['audit', 'verify'])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('deleted'),
  });
  rmSync(state, { recursive: true });
  expect((await b2c(['audit', 'verify', '--name', 'log', '--head', intact.head])).exitCode).toBe(3);
  expect((await b2c(['audit', 'verify', '--name', 'log', '--head', 'abc'])).exitCode).toBe(2);
});

test('a forged last entry does not pass as a torn line for want of a MAC and a line break', async () => {
  const { write } = auditWorkspace();
  const files = await write('log', some(2));
  appendFileSync(files.log, JSON.stringify({ v: 1, seq: 3, ...event({ action: 'forged' }) }));
  expect(verifyLog(files)).toMatchObject({ ok: false, kind: 'inserted', seq: 3 });
  await write('log', some(1));
  expect(verifyLog(files).ok).toBe(false);
});

test('an entry that was moved ahead is the one that is named', async () => {
  const files = await auditWorkspace().write('log', some(6));
  const lines = linesOf(files);
  CHANGES.moveAhead(lines, 1, 4);
  rewrite(files, lines);
  expect(verifyLog(files).problem).toBe('Entry 5 was moved to line 2, before entry 2.');
});

describe("the server's status", () => {
  /** Entry 1 is no request, 2 and 3 were answered, and 4 was not. */
  async function withRequests() {
    const files = await auditWorkspace().write('log', some(1));
    const log = await openLog('log');
    for (const status of [200, 404]) (await log.appendRequest(event()))(status);
    await log.appendRequest(event());
    await log.close();
    return files;
  }

  test('is listed, and verifies', async () => {
    const files = await withRequests();
    const entries = [...findEntries(files, {}, {})].flat();
    expect(entries.map(({ status }) => status)).toEqual([undefined, 200, 404, undefined]);
    expect(verifyLog(files)).toMatchObject({ ok: true, entries: 4 });
  });

  test.each([
    ['edited', 3, (text) => text.replace('1 404 ', '1 200 ')],
    ['made to look unanswered', 3, (text) => text.replace('1 404 ', '1 000 ')],
    ['made up', 4, (text) => text.replace('1 000 ', '1 200 ')],
    ["replaced with another's", 3, (text) => text.slice(0, 64) + text.slice(32, 64) + text.slice(96)],
    ['cut off', 4, (text) => text.slice(0, 96)],
  ])('does not verify once it was %s', async (_, seq, change) => {
    const files = await withRequests();
    writeFileSync(files.statuses, change(readFileSync(files.statuses, 'latin1')), 'latin1');
    expect(verifyLog(files)).toMatchObject({ ok: false, kind: 'status', seq, entries: seq - 1 });
  });

  test('is reported as missing from an archive of the log, its head and its key', async () => {
    const files = await withRequests();
    rmSync(files.statuses);
    expect(verifyLog(files)).toMatchObject({ ok: true, entries: 4, lacksStatuses: true });
  });

  test('that arrives after its log was archived leaves the new log alone', async () => {
    const files = await auditWorkspace().write('log', []);
    const log = await openLog('log');
    const noteLate = await log.appendRequest(event());
    for (const file of [files.log, files.head, files.key]) rmSync(file);
    (await log.appendRequest(event({ action: 'GET https://api.example.com/b' })))(200);
    noteLate(500);
    expect([verifyLog(files).ok, [...findEntries(files, {}, {})][0][0].status]).toEqual([true, 200]);
  });
});
