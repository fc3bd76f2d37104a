// What the journal adds to reads and to deploys. The stand-in instance waits 50 ms before each answer of a deploy.
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { WEBDAV, startB2c } from '../support/b2c-server.js';
import { Instance } from '../support/instance/instance.js';
import { B2C, median, scratchFolder } from './measure.js';

const FILES = Number(process.env.BENCH_FILES ?? 2000);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const FILE_BYTES = 15_000;
const pathOf = (index) => `version1/app_${index % 4}/cartridge/folder${index % 200}/file${index}.js`;
/** Text that compresses to a little over half. */
const newContent = () => randomBytes(FILE_BYTES / 2).toString('hex');

/** A deploy as the official CLI makes it: zip, upload, unzip, delete. It prints its milliseconds, and those of zipping. */
const deploy = (
  folder,
) => `(cd ${folder}; start=$(date +%s%N); zip -qr9 ../code.zip version1; zipped=$(date +%s%N)
  dav() { curl -sS --fail -u "$SFCC_USERNAME:$SFCC_PASSWORD" "$@" "https://$SFCC_SERVER${WEBDAV}/Cartridges/_sync-1.zip"; }
  dav -T ../code.zip && dav -d method=UNZIP && dav -X DELETE && printf '%s\\n' $((($(date +%s%N) - start) / 1000000)) $(((zipped - start) / 1000000)); rm ../code.zip)`;

export default async function benchmark() {
  const root = scratchFolder();
  const cwd = join(root, 'project');
  const indexes = Array.from({ length: FILES }, (_, index) => index);
  // The first deploy changes every file, and the second one in twenty.
  for (const index of indexes) {
    const content = newContent();
    for (const [folder, text] of [
      ['first', content],
      ['second', index % 20 === 0 ? newContent() : content],
    ]) {
      mkdirSync(join(cwd, folder, pathOf(index), '..'), { recursive: true });
      writeFileSync(join(cwd, folder, pathOf(index)), text);
    }
  }
  const instance = new Instance();
  const server = await startB2c(root, { instance });
  writeFileSync(join(cwd, 'dw.json'), JSON.stringify(server.config));

  async function run(script, flags) {
    const home = mkdtempSync(join(root, 'home-'));
    const start = [...B2C, 'agent', 'run', '--safety-level=NO_DELETE', ...flags];
    const command = [...start, '--', 'sh', '-c', script];
    const env = { PATH: process.env.PATH, HOME: home, NODE_EXTRA_CA_CERTS: server.ca };
    const report = join(home, 'time');
    const { stdout, stderr } = await execa('/usr/bin/time', ['-f', '%M', '-o', report, ...command], {
      cwd,
      env,
      extendEnv: false,
      stdin: 'ignore',
    });
    return {
      times: stdout.split('\n').map(Number),
      stderr,
      peak: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6,
    };
  }

  /** Takes turns with and without the journal, and gives the median of each. */
  async function compare(script, prepare) {
    const rounds = { kept: [], bare: [] };
    for (let round = 0; round < ROUNDS; round += 1) {
      for (const [name, flags] of [
        ['kept', []],
        ['bare', ['--no-undo']],
      ]) {
        prepare();
        rounds[name].push(await run(script, flags));
      }
    }
    return rounds;
  }

  try {
    const read = `curl -sS --fail -u "$SFCC_USERNAME:$SFCC_PASSWORD" -w '%{time_total}\\n' "https://$SFCC_SERVER${WEBDAV}/Temp/file?[1-1000]"`;
    const reads = await compare(read, () => instance.files.write('Temp/file', ''));
    const [keptRead, bareRead] = [reads.kept, reads.bare].map(
      (rounds) => median(rounds.flatMap(({ times }) => times)) * 1000,
    );
    const ownReads = server.journalRequests.length;

    instance.intercept = (_, serve) => sleep(50).then(serve);
    const { kept, bare } = await compare(`${deploy('first')}; ${deploy('second')}`, () => {
      for (const index of indexes) instance.files.write(`Cartridges/${pathOf(index)}`, newContent());
    });
    const deployRow = (what, index, limit) => {
      const medians = (timeOf) =>
        [kept, bare].map((rounds) => median(rounds.map(({ times }) => timeOf(times.slice(2 * index)))));
      const [ours, theirs] = medians(([whole]) => whole);
      const [oursSent, theirsSent] = medians(([whole, zipping]) => whole - zipping);
      const isKept = kept.every(
        ({ stderr }) => stderr.includes('To undo:') && !stderr.includes('cannot be undone'),
      );
      const measured = `${(ours / theirs).toFixed(2)} times (${ours} against ${theirs} ms; without the client's zipping, ${oursSent} against ${theirsSent})`;
      return { what, measured, target: `at most ${limit} times`, ok: isKept && ours <= theirs * limit };
    };
    const peak = Math.max(...kept.map((round) => round.peak));
    return [
      {
        what: 'a read with the journal, against --no-undo',
        measured: `${keptRead.toFixed(2)} against ${bareRead.toFixed(2)} ms, and ${ownReads} requests of our own`,
        target: 'the same within a fifth, and none',
        ok: keptRead <= bareRead * 1.2 && ownReads === 0,
      },
      deployRow(`a deploy of ${FILES} files and ${(FILES * FILE_BYTES) / 1e6} MB, against --no-undo`, 0, 2.5),
      deployRow('a second deploy in the same run, with one file in 20 changed, against --no-undo', 1, 1.3),
      {
        what: 'peak memory during both',
        measured: `${peak.toFixed(0)} MB`,
        target: 'under 200 MB',
        ok: peak < 200,
      },
    ];
  } finally {
    server.close();
  }
}
