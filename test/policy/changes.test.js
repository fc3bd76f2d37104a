import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { wrappedCommand } from '../../src/cli/setup/wrapped-command.js';
import { formatDiff } from '../../src/policy/explain/changes.js';
import { diffPolicies } from '../../src/policy/openshell/diff/diff.js';
import { sandboxPolicy } from '../support/policies.js';

const between = (before, after) =>
  diffPolicies(sandboxPolicy(before).document, sandboxPolicy(after).document);

test("a change of level fits one screen, in B2C's terms", () => {
  const diff = between({ level: 'READ_ONLY' }, { level: 'NO_DELETE' });
  const lines = formatDiff(diff);
  expect(lines.length).toBeLessThan(20);
  expect(lines).toContain('+ WebDAV: can now upload files and deploy code; remove temporary files');
  expect(lines.join('\n')).not.toMatch(/\[Aa\]|can now.*delete/);
  expect(formatDiff(diff, true).length).toBeGreaterThan(50);
});

test('rules that close some paths are not summed up as closing all', () => {
  const rules = [...'abcdefgh'].map((id) => ({ path: `/s/-/dw/data/*/sites/${id}`, action: 'block' }));
  const lines = formatDiff(between({ level: 'READ_ONLY' }, { level: 'READ_ONLY', rules }));
  expect(lines).toContain('- OCAPI: can no longer read (in part)');
});

test('a long command is broken into lines that a shell reads as the same words', () => {
  const words = Array.from({ length: 12 }, (_, index) => ['--env', `NAME_${index}=it's $HOME \\`]).flat();
  const lines = wrappedCommand(['printf', '%s\\n', ...words]);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(100);
  expect(execaSync('sh', ['-c', lines.join('\n')]).stdout.split('\n')).toEqual(words);
});

test('too many rules for OpenShell are refused', () => {
  const rules = Array.from({ length: 2000 }, (_, index) => ({
    job: `job-${index}`,
    action: index % 2 ? 'allow' : 'block',
  }));
  expect(() => sandboxPolicy({ level: 'NO_DELETE', rules })).toThrow(/limit of 256 KiB/);
});
