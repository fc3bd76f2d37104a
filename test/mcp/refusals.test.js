import { expect, test } from 'vitest';
import { explainRefusal } from '../../src/mcp/runtime/refusals.ts';

const sandbox = { folders: [{ path: '/srv/out', level: 'write' }], own: ['/install'] };

test.for([
  [
    'Command failed: sh\nsh: 1: cannot create /srv/my notes: Read-only file system',
    /\/srv\/my notes: .*--write/,
  ],
  ['mkdir: cannot create directory ‘/srv/a’: Read-only file system', /\/srv\/a: .*--write/],
  ['attempt to write a readonly database', /a file: .*--write/],
  ['cat: /srv/a.txt: No such file or directory', /\/srv\/a.txt: .*--read/],
  ['open /srv/a.txt: no such file or directory', /\/srv\/a.txt: .*--read/],
  [`  File "/install/a.py"\n[Errno 2] No such file or directory: '/srv/a.txt'`, /\/srv\/a.txt: .*--read/],
  ["rm: cannot remove '/srv/out/a': Permission denied", /--delete/],
  ['cat: /srv/out/typo: No such file or directory', /^none$/],
  ['The page /srv/a.txt was not found', /^none$/],
])('%j', ([failure, expected]) => {
  expect(explainRefusal(failure, {}, sandbox) ?? 'none').toMatch(expected);
});
