import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandboxName } from '../../src/config/sandbox-name.js';

const named = (name) => sandboxName({ name, settings: {} });
const hosted = (hostname) => sandboxName({ settings: { hostname } });

test('a name that fits stays readable', () => {
  expect(named('dev')).toBe('b2c-dev');
  expect(named('fifteen-letters')).toBe('b2c-fifteen-letters');
  expect(hosted('abcd-001.dx.commercecloud.salesforce.com')).toBe('b2c-abcd-001');
  expect(named('Staging EU')).toMatch(/^b2c-staging-0[a-z0-9]{6}$/);
});

test('instances that differ in case, punctuation, a long tail or their domain stay apart', () => {
  const names = ['dev', 'Dev', 'b2c-dev', 'dev_1', 'dev-1', 'dev.1', 'dev--1', '開発', '本番'].map(named);
  const long = Array.from({ length: 1000 }, (_, index) => named(`production-europe-${index}`));
  const hosts = ['dev.a.example.com', 'dev.b.example.com', 'dev.a.example.com:8443'].map(hosted);
  const all = [...names, ...long, ...hosts];
  expect(new Set(all).size).toBe(all.length);
});

test('every name is valid for OpenShell, and no instance can take the short form of another', () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(...'aB0-_ é'), minLength: 1, maxLength: 30 }),
    (instance) => {
      const name = named(instance);
      expect(name).toMatch(/^(?=.{1,19}$)[a-z0-9]+(-[a-z0-9]+)*$/);
      if (name !== `b2c-${instance}`) expect(named(name.slice('b2c-'.length))).not.toBe(name);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('--name is taken as it is, or refused', () => {
  expect(sandboxName({ name: 'dev', settings: {} }, 'mine')).toBe('mine');
  for (const flag of ['', 'Mine', 'a--b', '-a', '../a', 'a'.repeat(20)])
    expect(() => sandboxName({ settings: {} }, flag)).toThrow(/not a valid sandbox name/);
});
