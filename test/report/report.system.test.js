import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Digest } from '../../src/report/digest.js';
import { Timeline } from '../../src/report/timeline.js';
import { START, auditWorkspace, event } from '../support/audit.js';
import { DW_JSON } from '../support/cli.js';

const DAV = `https://${DW_JSON.hostname}/on/demandware.servlet/webdav/Sites`;
const HOSTILE = `</code></script><img src=//example.com/x onerror="document.title='ran'"><script>document.title='ran'</script>{{name}}`;
const denied = (action, outcome_detail, fields) => ({ action, outcome: 'denied', outcome_detail, ...fields });
const EVENTS = [
  { source: 'setup', action: 'setup openshell', params_json: '{"level":"NO_DELETE"}' },
  { action: `GET ${DAV}/Logs/error.log` },
  { action: `POST https://${DW_JSON.hostname}/s/-/dw/data/v25_6/job_execution_search` },
  { action: 'POST https://model.example.com/v1/messages', params_json: '{"policy":"b2c_agent_model"}' },
  { action: `PUT ${DAV}/Impex/new.xml` },
  denied(`DELETE ${DAV}/Impex/one.xml`, 'it deletes'),
  denied(`DELETE ${DAV}/Impex/two.xml`, 'it deletes', { params_json: '{"count":40}' }),
  denied('CONNECT a.example.com:443', 'a.example.com is not in the policy'),
  denied('CONNECT b.example.com:443', 'b.example.com is not in the policy'),
  denied(`GET https://c.example.com/${HOSTILE}`, HOSTILE, { actor: HOSTILE }),
].map((fields, index) => ({ timestamp_ms: START + index * 60_000, ...fields }));

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

describe.skipIf(!executablePath)('in a browser (needs chromium on the PATH)', () => {
  let browser;
  beforeAll(async () => {
    const offline = [
      '--disable-background-networking',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND',
    ];
    browser = await chromium.launch({ executablePath, args: offline });
  });
  afterAll(() => browser?.close());

  async function open({ b2c }) {
    const { stdout, exitCode } = await b2c(['audit', 'report']);
    const page = await browser.newPage();
    const noise = [];
    page.on('request', (request) => request.isNavigationRequest() || noise.push(request.url()));
    page.on('console', (message) => noise.push(message.text())).on('pageerror', (error) => noise.push(error));
    await page.goto(pathToFileURL(stdout).href);
    const rows = async (id) =>
      (await page.locator(`#${id} tbody tr:visible`).allInnerTexts()).map((text) =>
        text.replace(/\s+/g, ' '),
      );
    return { page, noise, rows, exitCode };
  }

  test('shows the timeline, the changes, grouped denials and the verification, and filters', async () => {
    const space = auditWorkspace();
    await space.write('log', EVENTS);
    const { page, noise, rows, exitCode } = await open(space);
    expect([exitCode, await page.innerText('#verification h2')]).toEqual([0, 'Verified: the log is intact']);
    expect(await page.locator('dd').allInnerTexts()).toEqual(['4', '44', '1', '0']);
    expect((await page.locator('.bar[title*="40 denied"] .denied').boundingBox()).height).toBeGreaterThan(
      100,
    );
    expect(await rows('changes')).toEqual([
      expect.stringMatching(/WebDAV writes PUT .*new\.xml/),
      expect.stringMatching(/NO_DELETE/),
    ]);
    expect(await rows('denials')).toEqual([
      expect.stringMatching(/^Other hosts the host is not in the policy 2 .*a\.example.*b\.example/),
      expect.stringContaining(HOSTILE),
      expect.stringMatching(/^WebDAV it deletes 41 .*two\.xml ×40/),
    ]);
    expect([await page.title(), await page.locator('img').count(), noise]).toEqual([
      'Audit report: log',
      0,
      [],
    ]);

    await page.getByLabel('Filter').fill('webdav  TWO.xml');
    expect([await rows('changes'), (await rows('entries')).length]).toEqual([[], 1]);
    expect(await rows('denials')).toEqual([expect.not.stringContaining('one.xml')]);
    await page.getByLabel('Filter').fill('');
    expect(await rows('entries')).toHaveLength(EVENTS.length);

    await page.setViewportSize({ width: 380, height: 700 });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(380);
  });

  test('says so, and exits with 3, if the log was edited or deleted', async () => {
    const space = auditWorkspace();
    const files = await space.write('log', EVENTS);
    writeFileSync(files.log, readFileSync(files.log, 'utf8').replace('new.xml', 'old.xml'));
    const edited = await open(space);
    expect([edited.exitCode, await edited.page.innerText('#verification')]).toEqual([
      3,
      expect.stringContaining('Entry 5 was edited'),
    ]);
    rmSync(files.log);
    const deleted = await open(space);
    expect([deleted.exitCode, await deleted.page.innerText('#verification')]).toEqual([
      3,
      expect.stringContaining('deleted'),
    ]);
  });
});

test('no number of writes pushes a delete out, and totals cover what lists omit', () => {
  const digest = new Digest();
  digest.add(event({ action: `DELETE ${DAV}/Impex/gone.xml` }));
  for (let index = 0; index < 2500; index += 1) {
    digest.add(event({ seq: index, action: `PUT ${DAV}/Impex/${index}` }));
    digest.add(event(denied('x', `reason ${index}`)));
  }
  expect(digest.graver.items).toHaveLength(1);
  expect([digest.writes.total, digest.writes.items.length, digest.writes.items.at(-1).entry.seq]).toEqual([
    2500, 1000, 2499,
  ]);
  expect([
    digest.denials.size,
    [...digest.denials.values()].reduce((sum, { count }) => sum + count, 0),
  ]).toEqual([201, 2500]);
});

test('a timeline of any span has few bars, which add up', () => {
  const times = fc
    .integer({ min: 3, max: 14 })
    .chain((digits) => fc.array(fc.integer({ min: 0, max: 10 ** digits }), { minLength: 1 }));
  const property = fc.property(times, (values) => {
    const timeline = new Timeline();
    for (const value of values) timeline.add(value, 'denied', 2);
    const { bars } = timeline.chart();
    expect(bars.length).toBeLessThanOrEqual(97);
    expect(bars.reduce((sum, bar) => sum + bar.denied, 0)).toBe(2 * values.length);
  });
  fc.assert(property, { seed: 5 });
});
