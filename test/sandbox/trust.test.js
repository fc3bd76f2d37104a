import { expect, test } from 'vitest';
import { unrequestedChanges } from '../../src/sandbox/trust.js';

const block = { method: 'PUT', action: 'block' };
const allow = { job: 'export', action: 'allow' };
const extra = { host: 'api.example.com', port: 443 };
const last = {
  settings: { hostname: 'dev.example.com' },
  logins: ['oauth', 'webdav'],
  level: 'NO_DELETE',
  confirm: false,
  rules: [block, allow],
  extraHosts: [],
};
const changes = (change, flags = {}) =>
  unrequestedChanges(last, { ...last, ...change }, flags, []).join('\n');

test.each([
  [
    { settings: { hostname: 'other.example.com' } },
    'SFCC_PASSWORD would go to other.example.com; last time it went to dev.example.com',
  ],
  [
    { settings: { ...last.settings, accountManagerHost: 'dev.example.com' } },
    'SFCC_CLIENT_SECRET would go to dev.example.com',
  ],
  [{ settings: { ...last.settings, tenantId: 'abcd_prd' } }, 'abcd_prd'],
  [{ logins: [...last.logins, 'mrt'] }, 'MRT_API_KEY'],
  [{ level: 'NONE' }, 'from NO_DELETE to NONE'],
  [{ extraHosts: [extra] }, 'api.example.com would be reachable'],
  [{ rules: [allow] }, '"block PUT" is gone'],
  [{ rules: [allow, block] }, 'before a stricter one'],
  [{ rules: [block, allow, { path: '/**', action: 'allow' }] }, '"allow /**" is new'],
])('%j needs consent', (change, words) => expect(changes(change)).toContain(words));

test('what narrows, and what a flag asks for, needs none', () => {
  expect(changes({ level: 'READ_ONLY', rules: [block], logins: ['webdav'] })).toBe('');
  expect(changes({ level: 'NONE', extraHosts: [extra] }, { safetyLevel: 'NONE', allowHost: [extra] })).toBe(
    '',
  );
});

test('the first time, only a host from package.json does', () => {
  expect(unrequestedChanges(undefined, last, {}, [])).toEqual([]);
  expect(unrequestedChanges(undefined, last, {}, ['login.example.com']).join()).toContain(
    'login.example.com',
  );
});
