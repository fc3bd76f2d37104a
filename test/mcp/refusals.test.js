import { expect, test } from 'vitest';
import { explainRefusal } from '../../src/mcp/runtime/refusals.ts';

const sandbox = { folders: [{ path: '/work/out', level: 'write' }], own: ['/install'] };

test.for([
  [
    'Command failed: sh\nsh: 1: cannot create /work/my notes: Read-only file system',
    /\/work\/my notes: .*--write/,
  ],
  ['mkdir: cannot create directory ‘/work/a’: Read-only file system', /\/work\/a: .*--write/],
  ['attempt to write a readonly database', /a file: .*--write/],
  ['cat: /work/a.txt: No such file or directory', /\/work\/a.txt: .*--read/],
  ['open /work/a.txt: no such file or directory', /\/work\/a.txt: .*--read/],
  [`  File "/install/a.py"\n[Errno 2] No such file or directory: '/work/a.txt'`, /\/work\/a.txt: .*--read/],
  ["rm: cannot remove '/work/out/a': Permission denied", /--delete/],
  ['cat: /work/out/typo: No such file or directory', /^none$/],
  ['The page /work/a.txt was not found', /^none$/],
])('%j', ([failure, expected]) => {
  expect(explainRefusal(failure, {}, sandbox) ?? 'none').toMatch(expected);
});
