// SIGKILL and a full disk. The stand-in kills the process at a chosen request, before or after it has served that.
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { zipOf } from '../support/instance/zip.js';
import { at, sandboxTest } from '../support/sandbox.js';
import { CODE, journaled, patchProduct, putFile } from './sandbox.js';

const many = (folder, text) =>
  Object.fromEntries(
    Array.from({ length: 20 }, (_, index) => [
      `${folder}/version1/app/f${index}`.replace(/^\//, ''),
      `${text}${index}`,
    ]),
  );
const ARCHIVE = `"$B2C${WEBDAV}/Cartridges/code.zip"`;
const WORK = `dav -T code.zip ${ARCHIVE}; dav -d method=UNZIP ${ARCHIVE}; dav -X DELETE ${ARCHIVE}; ${patchProduct}`;

async function setUp() {
  // The filler makes the archive large enough to be streamed.
  const archive = await zipOf(
    { ...many('', 'new'), 'version1/app/filler': Buffer.alloc(1_100_000) },
    { compress: false },
  );
  return journaled({ remote: many('Cartridges', 'old'), files: { 'code.zip': archive } });
}

/** Kills `running` at its write number `count`, ours included. Gives whether it came that far. */
async function killedAt(instance, running, count, isServed) {
  let writes = 0;
  instance.intercept = async ({ method }, serve) => {
    if (['GET', 'PROPFIND'].includes(method) || (writes += 1) < count) return serve();
    if (writes === count && isServed) await serve();
    running.kill('SIGKILL');
  };
  await running;
  instance.intercept = (_, serve) => serve();
  return writes >= count;
}

for (const isServed of [false, true]) {
  const moment = `${isServed ? 'after' : 'before'} the server acts`;

  sandboxTest(`a run that is killed at any write, ${moment}, is listed and undone`, async () => {
    const { instance, before, sh, changes } = await setUp();
    let count = 1;
    for (; await killedAt(instance, sh(WORK, at('NONE')), count, isServed); count += 1) {
      const { exitCode } = await changes('undo', '--yes');
      expect([count, exitCode, instance.snapshot()]).toEqual([count, 0, before]);
    }
    // PUT, our ZIP and its DELETE, UNZIP, DELETE and PATCH.
    expect(count).toBe(7);
  });

  sandboxTest(`an undo that is killed at any write, ${moment}, is finished by the next`, async () => {
    const { instance, before, sh, changes } = await setUp();
    let count = 0;
    for (let wasKilled = true; wasKilled;) {
      await sh(WORK, at('NONE'));
      wasKilled = await killedAt(instance, changes('undo', '--yes'), (count += 1), isServed);
      const { exitCode } = await changes('undo', '--yes');
      expect([count, exitCode, instance.snapshot()]).toEqual([count, 0, before]);
    }
    expect(count).toBeGreaterThan(6);
  });
}

const KILLER = fileURLToPath(new URL('kill-after-writes.cjs', import.meta.url));

for (const victim of ['a run', 'an undo']) {
  sandboxTest(`${victim} that is killed after any write to the journal loses nothing`, async () => {
    const { instance, before, server, sh, b2c, changes } = await journaled();
    let count = 0;
    for (let wasKilled = true; wasKilled;) {
      const env = { NODE_OPTIONS: `--require "${KILLER}"`, KILL_AFTER: String((count += 1)) };
      let ending = await sh(putFile('a.js', `text ${count}`), at('NONE'), victim === 'a run' ? { env } : {});
      if (victim === 'an undo')
        ending = await b2c(['changes', 'undo', '--yes'], { env: { ...env, NODE_EXTRA_CA_CERTS: server.ca } });
      wasKilled = ending.signal === 'SIGKILL';
      const { exitCode } = await changes('undo', '--yes');
      expect([count, exitCode, instance.snapshot()]).toEqual([count, 0, before]);
    }
    expect(count).toBeGreaterThan(5);
    expect((await b2c(['audit', 'verify'])).exitCode).toBe(0);
  });
}

sandboxTest(
  'an undo that was cut off leaves no archive, also with its temporary folder on another disk',
  async () => {
    const { instance, before, server, sh, b2c, changes } = await setUp();
    await sh(WORK, at('NONE'));
    instance.intercept = (request, serve) => (request.method === 'POST' ? undefined : serve());
    await b2c(['changes', 'undo', '--yes'], { env: { TMPDIR: '/dev/shm', NODE_EXTRA_CA_CERTS: server.ca } });
    instance.intercept = (_, serve) => serve();
    expect([(await changes('undo', '--yes')).exitCode, instance.snapshot()]).toEqual([0, before]);
  },
);

sandboxTest(
  'on a full disk a write is listed or not sent',
  async () => {
    const { instance, sh, list } = await journaled({
      remote: { 'Cartridges/version1/app/cartridge/large': Buffer.alloc(3_000_000) },
    });
    const script = `dav -X DELETE "$B2C${CODE}/large"; for n in $(seq 40); do dav -X MKCOL "$B2C${WEBDAV}/Temp/$n"; done`;
    const running = sh(script, at('NONE'));
    // From the first request on, no file of the proxy may grow past this size.
    instance.intercept = (_, serve) => {
      execaSync('prlimit', [`--pid=${running.pid}`, '--fsize=15000']);
      instance.intercept = (_, later) => later();
      return serve();
    };
    expect((await running).stdout).toMatch(/^204\n(201\n)+(403\n?)+$/);
    const [deletion, ...folders] = await list();
    expect(deletion).toMatchObject({ undoable: false, reason: expect.stringContaining('could not be kept') });
    expect(folders).toHaveLength(instance.files.children('Temp').length);
  },
  ['prlimit'],
);
