import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'bin/b2c.js');

/** A configuration with all three credentials. Every secret contains `s3cr3t`. */
export const DW_JSON = {
  hostname: 'abcd-001.dx.commercecloud.salesforce.com',
  'client-id': '11111111-aaaa-4bbb-8ccc-000000000001',
  'client-secret': 'client-s3cr3t',
  username: 'dev@example.com',
  password: 'dav-s3cr3t',
  'short-code': 'kv7kzm78',
  'mrt-api-key': 'mrt-s3cr3t',
};

/** Writes `{ 'a/b.json': {…}, 'c.txt': 'text' }` below a folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A project and a home of one test's own, with `b2c(args, options)` to run the built CLI there. */
export function workspace(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'b2c-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [project, home] = [join(root, 'project'), join(root, 'home')];
  mkdirSync(project);
  mkdirSync(home);
  writeFiles(project, files);
  const env = { PATH: process.env.PATH, HOME: home };
  const b2c = (args, options = {}) =>
    execa(process.execPath, [BIN, ...args], {
      cwd: project,
      reject: false,
      extendEnv: false,
      ...options,
      env: { ...env, ...options.env },
    });
  return { root, project, home, state: join(home, '.local/state/b2c-openshell'), env, b2c };
}
