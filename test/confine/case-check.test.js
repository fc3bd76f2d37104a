import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { requireExactCase } from '../../src/confine/linux/case-check.js';

/** A Windows drive opens a file under any spelling. */
vi.mock('../../src/base/host/paths.js', () => {
  const folders = { '/mnt/c/shop': ['123', 'dw.json'], '/home/a/shop': ['dw.json', 'DW.JSON', 'app.js'] };
  const files = Object.entries(folders).flatMap(([folder, names]) =>
    names.map((name) => `${folder}/${name}`),
  );
  return {
    entriesOf: (folder) => folders[folder].map((name) => ({ name })),
    entryAt: (path) =>
      files.includes(path.startsWith('/mnt/c') ? path.toLowerCase() : path) ? {} : undefined,
  };
});

test('a folder that ignores letter case is refused, and one that has both spellings is not', () => {
  expect(() => requireExactCase([join('/mnt/c/shop', 'dw.json')])).toThrow('/mnt/c/shop ignores letter case');
  expect(() => requireExactCase([join('/home/a/shop', 'dw.json')])).not.toThrow();
});
