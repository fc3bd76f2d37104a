// The profile that a Mac would get, read by a small model of Seatbelt in which the last matching rule wins.
import { expect, test } from 'vitest';
import { isWithin } from '../../src/base/host/paths.js';
import { macosStart } from '../../src/confine/macos/macos.js';
import { seatbeltProfile } from '../../src/confine/macos/seatbelt.js';

const PROJECT = `/Users/a/shop [old] "it's" *`;
const SPEC = {
  cwd: PROJECT,
  env: {},
  mounts: [
    { path: PROJECT, access: 'delete' },
    { path: `${PROJECT}/.git/hooks`, access: 'read' },
    { path: '/Users/a/.local/share/homes/own', access: 'delete' },
  ],
  hidden: [{ path: `${PROJECT}/app/[locale]/.env`, content: '' }, { path: '/Users/a/.local/share/homes' }],
  publish: [3000],
};
const STAGING = '/private/var/folders/x/staging';
const profile = await seatbeltProfile(SPEC, {
  staging: STAGING,
  home: '/Users/a',
  proxyPort: 4000,
  terminal: '/dev/ttys003',
});

function parse(text) {
  const open = [[]];
  for (const [token] of text.matchAll(/;.*|#"[^"]*"|"(?:\\.|[^"\\])*"|[()]|[^\s()]+/g)) {
    if (token === '(') open.push([]);
    else if (token === ')') open.at(-2).push(open.pop());
    else if (token.startsWith('#')) open.at(-1).push(new RegExp(token.slice(2, -1)));
    else if (!token.startsWith(';')) open.at(-1).push(token.startsWith('"') ? JSON.parse(token) : token);
  }
  expect(open).toHaveLength(1);
  return open[0];
}

function matches([filter, ...values], subject) {
  if (filter === 'require-all') return values.every((inner) => matches(inner, subject));
  if (filter === 'subpath') return isWithin(subject, values[0]);
  if (filter.endsWith('regex')) return values[0].test(subject);
  return filter.endsWith('prefix') ? subject.startsWith(values[0]) : values.at(-1) === subject;
}

function allows(operation, subject) {
  const names = (word) =>
    word === 'default' ||
    word === operation ||
    (word.endsWith('*') && operation.startsWith(word.slice(0, -1)));
  const rule = parse(profile).findLast(([, ...rest]) => {
    const filters = rest.filter((part) => Array.isArray(part) && part[0] !== 'with');
    const applies = filters.length === 0 || filters.some((filter) => matches(filter, subject));
    return rest.some((part) => typeof part === 'string' && names(part)) && applies;
  });
  return rule[0] === 'allow';
}

test.each([
  [true, 'file-write-data', `${PROJECT}/app/[locale]/page.js`],
  [false, 'file-read-data', `${PROJECT}/app/[locale]/.env`],
  [true, 'file-read-metadata', `${PROJECT}/app/[locale]/.env`],
  [false, 'file-write-unlink', `${PROJECT}/app/[locale]`],
  [false, 'file-read-data', `/Users/a/shop o "it's" x/a.js`],
  [true, 'file-read-data', `${PROJECT}/.git/hooks/pre-commit`],
  [false, 'file-write-create', `${PROJECT}/.git/hooks/pre-commit`],
  [false, 'file-write-unlink', `${PROJECT}/.git`],
  [true, 'file-write-create', '/Users/a/.local/share/homes/own/notes'],
  [false, 'file-read-data', '/Users/a/.local/share/homes/other/notes'],
  [false, 'file-read-data', '/Users/a/.ssh/id_rsa'],
  [true, 'file-read-data', '/opt/homebrew/bin/node'],
  [false, 'file-write-data', '/opt/homebrew/bin/node'],
  [false, 'file-read-data', '/opt/homebrew/var/openshell/tls/ca.key'],
  [false, 'file-read-data', '/usr/local/var/openshell/tls/ca.key'],
  [false, 'file-write-create', '/private/tmp/claude/a'],
  [true, 'file-write-create', `${STAGING}/tmp/a`],
  [false, 'file-write-data', `${STAGING}/ca.pem`],
  [true, 'file-write-data', '/dev/null'],
  [true, 'file-ioctl', '/dev/ttys003'],
  [false, 'file-read-data', '/dev/ttys004'],
  [false, 'file-write-data', '/dev/ttys004'],
  [false, 'sysctl-read', 'kern.procargs2'],
  [false, 'process-info-pidinfo', 'others'],
  [true, 'process-info-pidinfo', 'same-sandbox'],
  [true, 'mach-lookup', 'com.apple.FSEvents'],
  [true, 'network-outbound', 'localhost:4000'],
  [true, 'network-bind', 'localhost:3000'],
  [false, 'network-outbound', 'localhost:5432'],
  [false, 'network-outbound', 'example.com:443'],
])('allowed is %s for %s on %s', (expected, operation, subject) => {
  expect(allows(operation, subject)).toBe(expected);
});

test('temporary files go to the private folder, where a command also starts if its own is not shown', () => {
  expect(macosStart(SPEC, STAGING)).toMatchObject({
    cwd: PROJECT,
    env: { TMPDIR: `${STAGING}/tmp`, CLAUDE_CODE_TMPDIR: `${STAGING}/tmp` },
  });
  expect(macosStart({ ...SPEC, cwd: '/Users/a/other' }, STAGING).cwd).toBe(`${STAGING}/tmp`);
});
