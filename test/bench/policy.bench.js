import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { B2C, BARE_NODE, scratchFolder, timeCommand, timeCommands } from './measure.js';

const HOST = 'dev.example.com';
const SHAPES = [
  (n) => ({ method: 'GET', path: `/s/-/dw/data/v25_6/products/p${n}`, query: { select: ['(**)'] } }),
  (n) => ({ method: 'POST', path: `/s/-/dw/data/v25_6/sites/s${n}/coupon_search` }),
  (n) => ({ method: 'PUT', path: `/on/demandware.servlet/webdav/Sites/Impex/src/feed%20${n}.xml` }),
  (n) => ({ method: 'DELETE', path: `/on/demandware.servlet/webdav/Sites/Cartridges/v${n}/app/file.js` }),
];

function policyWith(paths) {
  const rules = paths.map((path) => ({ allow: { method: 'GET', path } }));
  const endpoint = { host: HOST, port: 443, protocol: 'rest', enforcement: 'enforce', rules };
  return JSON.stringify({
    version: 1,
    network_policies: { a: { endpoints: [endpoint], binaries: [{ path: '/bin/a' }] } },
  });
}

export default async function benchmark() {
  const cwd = scratchFolder();
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd } };
  const write = (name, text) => (writeFileSync(join(cwd, name), text), name);
  write(
    'dw.json',
    JSON.stringify({ hostname: HOST, 'client-id': 'a', 'client-secret': 'b', username: 'c', password: 'd' }),
  );
  const level = ['--safety-level', 'NO_DELETE'];
  timeCommand([...B2C, 'setup', 'openshell', '--name', 'dev', '--dry-run', ...level], options);

  const requests = (length) =>
    write(
      `${length}.jsonl`,
      Array.from({ length }, (_, n) => JSON.stringify({ host: HOST, ...SHAPES[n % 4](n) })).join('\n'),
    );
  const [few, many] = [requests(100_000), requests(400_000)];
  const rows = [];
  for (const [what, source] of [
    ['the configuration', level],
    ['policy.yaml', ['--policy', '.openshell/dev/policy.yaml']],
  ]) {
    const check = (file) => [...B2C, 'policy', 'check', '--json', '--requests', file, ...source];
    const [bare, short, long] = timeCommands([BARE_NODE, check(few), check(many)], { runs: 3, ...options });
    rows.push(
      {
        what: `100,000 requests against ${what}`,
        measured: `${(short / bare).toFixed(0)} bare Node starts`,
        target: '60',
        ok: short <= 60 * bare,
      },
      {
        what: 'four times as many',
        measured: `${(long / short).toFixed(1)} times as long`,
        target: 'about 4 at most',
        ok: long <= 4.8 * short,
      },
    );
  }

  const ask = (file) => ['check', '--policy', file, 'GET', `https://${HOST}/${'a'.repeat(4000)}`];
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  const withTail = (tail) => policyWith([`/*a${tail.repeat(24)}`]);
  const hostile = {
    'a policy over 4 MiB': ask(write('large.yaml', '# '.repeat(3_000_000))),
    'an alias bomb': ask(write('bomb.yaml', ['a0: &a0 [x]', ...bomb].join('\n'))),
    'a glob of 20,000 stars': ask(write('stars.yaml', policyWith([`/${'*a'.repeat(20_000)}b`]))),
    'a diff of globs with 2^24 combinations': [
      'diff',
      write('a.yaml', withTail('?')),
      write('b.yaml', withTail('[a-z]')),
    ],
  };
  for (const [what, args] of Object.entries(hostile)) {
    const start = performance.now();
    const { status } = spawnSync(B2C[0], [B2C[1], 'policy', ...args], options);
    const ms = performance.now() - start;
    rows.push({
      what,
      measured: `exit ${status} after ${ms.toFixed(0)} ms`,
      target: '1 s',
      ok: ms < 1000 && status >= 2,
    });
  }
  return rows;
}
