import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditWorkspace, jsonLines } from '../support/audit.js';
import { ROOT } from '../support/cli.js';

const [TEXT, OCSF] = ['sandbox.log', 'ocsf.jsonl'].map((name) =>
  join(ROOT, 'test/conformance/data/openshell-logs', name),
);

test.each([
  [TEXT, OCSF],
  [OCSF, TEXT],
])('%s imports whole, and the other format adds nothing', async (file, other) => {
  const { b2c, stored } = auditWorkspace();
  const audit = async (...args) =>
    JSON.parse((await b2c(['audit', ...args, '--name', 'log', '--json'])).stdout);
  const records = jsonLines(readFileSync(OCSF, 'utf8'));
  expect(await audit('sync', '--from', file)).toMatchObject({
    added: records.length,
    notUnderstood: 0,
    gap: false,
  });
  for (const again of [file, other])
    expect(await audit('sync', '--from', again)).toMatchObject({ added: 0, known: records.length });
  expect(await audit('verify')).toMatchObject({ ok: true, entries: records.length });

  const expected = records.map(({ time, action, http_request: request }) => ({
    timestamp_ms: time,
    outcome: action === 'Denied' ? 'denied' : 'success',
    action: request?.url
      ? `${request.http_method} https://${request.url.hostname}${request.url.path}`
      : expect.any(String),
  }));
  expect(stored('log')).toMatchObject(expected);
});

test.each([TEXT, OCSF])('%s gives suggestions for the real gaps in the policy alone', async (file) => {
  const { b2c } = auditWorkspace();
  await b2c(['audit', 'sync', '--name', 'log', '--from', file]);
  expect(JSON.parse((await b2c(['policy', 'suggest', '--json'])).stdout)).toMatchObject({
    rules: [{ job: 'sfcc-site-archive-import' }, { method: 'PUT' }],
    deletes: [{ method: 'DELETE' }],
    allowHosts: ['telemetry.example.com'],
  });
});
