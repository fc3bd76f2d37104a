import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Evaluator } from '../../src/policy/openshell/evaluate.js';
import { readPolicy } from '../../src/policy/openshell/parse/parse.js';
import { jsonLines } from '../support/audit.js';
import { DW_JSON, ROOT, workspace, writeFiles } from '../support/cli.js';
import { LEVELS } from '../support/policies.js';

const read = (name) => readFileSync(join(ROOT, 'test/conformance/data', name), 'utf8');

test("the evaluator gives OpenShell's verdict in every case", () => {
  const cases = jsonLines(read('openshell-matcher.jsonl'));
  const wrong = cases.filter(({ id, policy, request, allowed }) => {
    const { document } = readPolicy(JSON.stringify({ version: 1, network_policies: policy }), id);
    return new Evaluator(document).evaluate(request).allowed !== allowed;
  });
  expect(wrong.map(({ id }) => id)).toEqual([]);
  expect(cases.length).toBeGreaterThan(0);
});

/** The requests on which the generated policy.yaml, or the configuration, does not give the expected answer. */
async function misjudged(level, requests, isExpected) {
  const { b2c, project } = workspace({ 'dw.json': DW_JSON });
  writeFiles(project, { 'requests.jsonl': requests.map((request) => JSON.stringify(request)).join('\n') });
  const setup = await b2c(['setup', 'openshell', '--name', 'dev', '--dry-run', '--safety-level', level]);
  expect(setup.exitCode, setup.stderr).toBe(0);
  const wrong = [];
  for (const source of [
    ['--policy', '.openshell/dev/policy.yaml'],
    ['--safety-level', level],
  ]) {
    const answers = jsonLines(
      (await b2c(['policy', 'check', '--requests', 'requests.jsonl', '--json', ...source])).stdout,
    );
    expect(answers).toHaveLength(requests.length);
    wrong.push(...requests.filter((request, index) => answers[index].allowed !== isExpected(request)));
  }
  return wrong.map(({ method, path }) => `${method} ${path}`);
}

function lowestLevel({ effect, method, path }) {
  if (effect === 'read') return 'READ_ONLY';
  if (effect !== 'write') return 'NONE';
  return method === 'POST' && /\/(reset|stop|restart|operations)/.test(path) ? 'NO_DELETE' : 'NO_UPDATE';
}

const operations = jsonLines(read('b2c-operations.jsonl'));

describe.each(LEVELS)('at %s', (level) => {
  const isWithin = (lowest) => LEVELS.indexOf(lowest) <= LEVELS.indexOf(level);

  test('exactly the operations within the level pass', async () => {
    const certain = operations.filter(({ debatable }) => !debatable || level === 'NONE');
    expect(await misjudged(level, certain, (operation) => isWithin(lowestLevel(operation)))).toEqual([]);
  });

  test('every workflow within the level runs', async () => {
    const workflows = JSON.parse(read('b2c-workflows.json')).filter(({ lowestLevel }) =>
      isWithin(lowestLevel),
    );
    expect(
      await misjudged(
        level,
        workflows.flatMap(({ requests }) => requests),
        () => true,
      ),
    ).toEqual([]);
  });
});

test('below NONE, no OCAPI path that takes DELETE takes a POST, which a header could turn into one', async () => {
  const deletes = operations.filter(
    ({ service, method }) => service.startsWith('ocapi') && method === 'DELETE',
  );
  expect(
    await misjudged(
      'NO_DELETE',
      deletes.map((each) => ({ ...each, method: 'POST' })),
      () => false,
    ),
  ).toEqual([]);
});
