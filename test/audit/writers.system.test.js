import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openLog } from '../../src/audit/log.js';
import { logFiles } from '../../src/audit/store/files.js';
import { verifyLog } from '../../src/audit/read/verify.js';
import { withLock } from '../../src/base/host/lock.js';
import { auditWorkspace, event, jsonLines, requestLine } from '../support/audit.js';
import { BIN, ROOT } from '../support/cli.js';

/** Bundles a program that imports from src/, and gives the function that starts it. */
function program(root, contents) {
  const outfile = join(root, 'program.mjs');
  buildSync({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    format: 'esm',
    platform: 'node',
    outfile,
  });
  return (...args) => {
    const child = spawn(process.execPath, [outfile, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  };
}

const HOLDER = `
  import { writeSync } from 'node:fs';
  import { withLock } from './src/base/host/lock.ts';
  await withLock(process.argv[2], () => {
    writeSync(1, 'held');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  });`;

test('eight writers, of which five are killed again and again, lose no acknowledged entry', async () => {
  const { root, stored } = auditWorkspace();
  const start = program(
    root,
    `import { writeSync } from 'node:fs';
     import { setTimeout as sleep } from 'node:timers/promises';
     import { openLog } from './src/audit/log.ts';
     const [id, amount] = process.argv.slice(2);
     const log = await openLog('log');
     for (let index = 0; index < Number(amount); index += 1) {
       await log.append({ ...${JSON.stringify(event())}, action: id + '/' + index });
       writeSync(1, id + '/' + index + '\\n');
       if (index % 20 === 19) await sleep(5);
     }`,
  );
  const acknowledged = [];
  async function writer(id, killAfter) {
    const child = start(id, killAfter ? 1e9 : 400);
    let text = '';
    child.stdout.on('data', (chunk) => {
      text += chunk;
      if (text.split('\n').length > killAfter) child.kill('SIGKILL');
    });
    expect(await once(child, 'close')).toEqual(killAfter ? [null, 'SIGKILL'] : [0, null]);
    acknowledged.push(...text.split('\n').slice(0, -1));
  }
  const killed = async (id) => {
    for (const round of [1, 2, 3, 4]) await writer(`${id}${round}`, round * 23);
  };
  let done = false;
  const writers = Promise.all([...[...'abc'].map((id) => writer(id)), ...[...'defgh'].map(killed)]);
  void writers.finally(() => (done = true)).catch(() => undefined);
  await vi.waitUntil(() => acknowledged.length > 0, { timeout: 60_000 });
  for (; !done; await sleep(50)) expect(verifyLog(logFiles('log')).problem).toBeUndefined();
  await writers;

  await (await openLog('log')).append(event());
  const actions = stored('log').map(({ action }) => action);
  const unique = new Set(actions);
  expect(verifyLog(logFiles('log'))).toMatchObject({ ok: true, entries: unique.size });
  expect(acknowledged.length).toBeGreaterThan(1200);
  expect(acknowledged.filter((action) => !unique.has(action))).toEqual([]);
});

test('a lock is never taken from a living holder, and at once from a killed one', async () => {
  const { root } = auditWorkspace();
  const lock = join(root, 'lock');
  const holder = program(root, HOLDER)(lock);
  await once(holder.stdout, 'data');
  holder.kill('SIGSTOP');
  await expect(withLock(lock, () => 'in', { patienceMs: 200 })).rejects.toThrow(
    /Another process has held the lock/,
  );
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(await withLock(lock, () => 'in', { patienceMs: 0 })).toBe('in');
  expect(readdirSync(lock)).toEqual(['free']);
});

test.runIf(process.platform === 'linux')(
  'neither a zombie nor a reused process id keeps a lock',
  async () => {
    const { root } = auditWorkspace();
    const lock = join(root, 'lock');
    const holder = program(root, HOLDER)(lock);
    await once(holder.stdout, 'data');
    const [token] = readdirSync(lock);
    holder.kill('SIGKILL');
    // Without a turn of the event loop, the child is not reaped.
    while (!readFileSync(`/proc/${holder.pid}/stat`, 'utf8').includes(') Z '));
    expect(await withLock(lock, () => 'in', { patienceMs: 0 })).toBe('in');

    mkdirSync(join(root, 'reused'));
    writeFileSync(join(root, 'reused', token.replace(/^\d+/, String(process.pid))), '');
    expect(await withLock(join(root, 'reused'), () => 'in', { patienceMs: 0 })).toBe('in');
  },
);

test('appends keep their order, a refused one spoils nothing, and the files are private', async () => {
  const { stored } = auditWorkspace();
  const log = await openLog('mcp-@scope/../server');
  const appends = ['a', 'x'.repeat(2 ** 20), 'b', 'é'.repeat(2 ** 17), 'c'].map((action) =>
    log.append(event({ action })),
  );
  const results = await Promise.allSettled(appends);
  await log.close();
  expect(results[1].reason.message).toMatch(/limit of 1 MiB/);
  expect(stored('mcp-@scope/../server').map(({ action }) => action[0])).toEqual(['a', 'b', 'é', 'c']);
  const files = logFiles('mcp-@scope/../server');
  expect(verifyLog(files)).toMatchObject({ ok: true, entries: 4 });
  for (const file of [files.log, files.head, files.key]) {
    expect([statSync(file).mode & 0o777, statSync(dirname(file)).mode & 0o777]).toEqual([0o600, 0o700]);
  }
});

test('a full disk gives a clear error, a log that verifies, and a sync that can be finished', async ({
  skip,
}) => {
  const sandbox = ['--dev-bind', '/', '/'];
  skip(
    spawnSync('bwrap', [...sandbox, 'true']).status !== 0,
    'bubblewrap, which makes the small disk, cannot run',
  );
  const lines = Array.from({ length: 1500 }, (_, index) => `${requestLine(index, 'GET', `/${index}`)}\n`);
  const { home, project, env } = auditWorkspace({ 'saved.log': lines.join('') });
  const script = `b2c() { "$0" "${BIN}" audit "$@" --name log --json; }
    head -c 800000 /dev/zero > "$HOME/filler"
    b2c sync --from saved.log; b2c verify
    rm "$HOME/filler"
    b2c sync --from saved.log; b2c verify`;
  const disk = ['--size', String(2 ** 20), '--tmpfs', home];
  const { stdout } = await execa('bwrap', [...sandbox, ...disk, 'sh', '-c', script, process.execPath], {
    cwd: project,
    env,
    extendEnv: false,
  });
  const [failed, afterFailure, finished, atLast] = jsonLines(stdout);
  expect(failed.error).toMatchObject({ exitCode: 1, message: expect.stringContaining('the disk is full') });
  expect(afterFailure.ok && afterFailure.entries > 0 && !afterFailure.torn).toBe(true);
  expect(finished).toMatchObject({ known: afterFailure.entries, added: 1500 - afterFailure.entries });
  expect(atLast).toMatchObject({ ok: true, entries: 1500 });
});
