import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SandboxContext, SandboxPolicy } from '../../dist/index.js';
import { workspace } from '../support/cli.js';

function assets() {
  const { project } = workspace({ 'assets/deep/er/file': '', 'assets-old/file': '', 'outside/sub/file': '' });
  const links = {
    'assets/out': '../outside/sub',
    'assets/dangling': join(project, 'outside/new'),
    'assets/in': 'deep/er',
    'assets/loop': 'loop',
    shortcut: 'assets',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(project, link));
  const context = new SandboxContext(new SandboxPolicy().allowPaths([join(project, 'shortcut')]));
  return { project, context };
}

test.each([
  ['assets', true],
  ['assets/new/file', true],
  ['assets/in/file', true],
  ['assets/deep/../..file', true],
  ['shortcut/deep/', true],
  ['assets/..', false],
  ['assets-old/file', false],
  ['assets/missing/../../outside', false],
  ['assets/missing/../out/file', false],
  ['assets/out/new', false],
  ['assets/out/../file', false],
  ['assets/in/../../file', false],
  ['assets/dangling', false],
  ['assets/loop/file', false],
  ['assets/a\0b', false],
])('%j is allowed: %s', (path, allowed) => {
  const { project, context } = assets();
  expect(context.isPathAllowed(`${project}/${path}`)).toBe(allowed);
});

test('relative paths start at the working folder, and what a tool might expand is refused', () => {
  const context = new SandboxContext(new SandboxPolicy().allowPaths(['.']));
  const paths = ['a/b', '../beside-the-working-folder', '~/a', '~', 'file:///etc/passwd', '', '~$draft.docx'];
  expect(paths.filter((path) => context.isPathAllowed(path))).toEqual(['a/b', '~$draft.docx']);
});

test('no list admits every path, and an empty one none', () => {
  expect(new SandboxContext().isPathAllowed('/etc')).toBe(true);
  expect(new SandboxContext(new SandboxPolicy().allowPaths([])).isPathAllowed('/etc')).toBe(false);
});

test('no allowed path leads the system outside', () => {
  const { project, context } = assets();
  const part = fc.constantFrom('..', '.', 'assets', 'deep', 'er', 'in', 'out', 'outside', 'shortcut', 'file');
  let followed = 0;
  const leadsInside = (parts) => {
    const path = [project, 'assets', ...parts].join('/');
    if (!context.isPathAllowed(path)) return true;
    try {
      const real = realpathSync.native(path);
      followed++;
      return `${real}/`.startsWith(`${project}/assets/`);
    } catch (error) {
      return ['ENOENT', 'ENOTDIR'].includes(error.code);
    }
  };
  fc.assert(fc.property(fc.array(part, { maxLength: 5 }), leadsInside), { seed: 1, numRuns: 3000 });
  expect(followed).toBeGreaterThan(100);
});
