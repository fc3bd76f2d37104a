// The embedded sandbox against srt with its own TLS termination, and against no sandbox. The server is on loopback.
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { WEBDAV, startB2c } from '../support/b2c-server.js';
import { B2C, median, scratchFolder, timeCommands } from './measure.js';

const UPLOAD_BYTES = 1e9;
const SRT = [process.execPath, join(import.meta.dirname, '../support/srt-run.js')];

export default async function benchmark() {
  const root = scratchFolder();
  const cwd = join(root, 'project');
  const routes = {
    [`${WEBDAV}/Temp/file`]: (_, response) => response.end(),
    [`${WEBDAV}/Temp/slow`]: (_, response) => setTimeout(() => response.end(), 500),
    [`${WEBDAV}/Temp/hang`]: () => {},
    [`${WEBDAV}/Temp/reset`]: (request) => request.socket.destroy(),
  };
  const server = await startB2c(root, { routes });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'dw.json'), JSON.stringify(server.config));
  writeFileSync(join(cwd, 'large'), '');
  truncateSync(join(cwd, 'large'), UPLOAD_BYTES);

  const env = { PATH: process.env.PATH, HOME: root, NODE_EXTRA_CA_CERTS: server.ca };
  const ours = (script, ...flags) => [
    ...B2C,
    'agent',
    'run',
    '--safety-level',
    'NO_DELETE',
    ...flags,
    '--',
    'sh',
    '-c',
    script,
  ];
  const srt = (script) => [...SRT, server.host, script];
  const direct = (script) => ['env', `CURL_CA_BUNDLE=${server.ca}`, 'sh', '-c', script];
  const curl = (field, name, flags = '') =>
    `curl -sS -u "user:$SFCC_PASSWORD" ${flags} -w '%{stderr}=%{${field}}\\n' '${server.url}${WEBDAV}/Temp/${name}'`;
  async function numbers([file, ...args]) {
    const { stderr } = await execa(file, args, { cwd, env, extendEnv: false, stdin: 'ignore' });
    return [...stderr.matchAll(/^=(.*)$/gm)].map(([, value]) => Number(value));
  }

  try {
    const [ourStart, srtStart] = timeCommands([ours('true'), srt('true')], { cwd, env });

    const upload = curl('speed_upload', 'file', '--fail -T large');
    const report = join(root, 'time');
    const rounds = [];
    for (let round = 0; round < 3; round++) {
      const [ourRate] = await numbers(['/usr/bin/time', '-f', '%M', '-o', report, ...ours(upload)]);
      const [srtRate] = await numbers(srt(upload));
      rounds.push({ ourRate, srtRate, peak: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6 });
    }
    const [ourRate, srtRate] = ['ourRate', 'srtRate'].map(
      (key) => median(rounds.map((round) => round[key])) / 1e6,
    );
    const peak = Math.max(...rounds.map((round) => round.peak));

    const keptAlive = curl('time_total', 'file?[1-2000]', '--fail');
    const added = (median(await numbers(ours(keptAlive))) - median(await numbers(direct(keptAlive)))) * 1000;

    const statuses = await numbers(
      ours(
        curl('http_code', 'slow?[1-200]', '--no-progress-meter -Z --parallel-immediate --parallel-max 200'),
      ),
    );
    const completed = statuses.filter((status) => status === 200).length;
    const faults = (
      await numbers(ours(curl('http_code', '{hang,reset,file}'), '--upstream-timeout', '1'))
    ).join(', ');

    return [
      {
        what: 'start-up against srt',
        measured: `${(ourStart / srtStart).toFixed(2)} of its time (${ourStart.toFixed(0)} and ${srtStart.toFixed(0)} ms)`,
        target: '0.6 or less',
        ok: ourStart / srtStart <= 0.6,
      },
      {
        what: '1 GB upload against srt',
        measured: `${(ourRate / srtRate).toFixed(2)} times its rate (${ourRate.toFixed(0)} and ${srtRate.toFixed(0)} MB/s)`,
        target: '1.5 or more',
        ok: ourRate / srtRate >= 1.5,
      },
      {
        what: "the proxy's peak memory meanwhile",
        measured: `${peak.toFixed(0)} MB`,
        target: 'under 200 MB',
        ok: peak < 200,
      },
      {
        what: 'added per keep-alive request',
        measured: `${added.toFixed(2)} ms`,
        target: 'under 2 ms',
        ok: added < 2,
      },
      {
        what: 'concurrent requests completed',
        measured: `${completed} of 200`,
        target: 'all',
        ok: completed === 200,
      },
      {
        what: 'a hang, a reset, then a sound request',
        measured: faults,
        target: '504, 502, 200',
        ok: faults === '504, 502, 200',
      },
    ];
  } finally {
    server.close();
  }
}
