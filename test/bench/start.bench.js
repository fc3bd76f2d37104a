// How long `agent run -- true` takes from start to end, in an empty project and in a large one.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { B2C, BARE_NODE, scratchFolder, timeCommands } from './measure.js';

const FILES_PER_FOLDER = 20;

function project(root, name, files) {
  const folder = join(root, name);
  cpSync(join(import.meta.dirname, '../../examples/dw.json'), join(folder, 'dw.json'));
  for (let index = 0; index < files / FILES_PER_FOLDER; index++) {
    const scripts = join(folder, `cartridge${Math.floor(index / 100)}`, `scripts${index % 100}`);
    mkdirSync(scripts, { recursive: true });
    for (let file = 0; file < FILES_PER_FOLDER; file++) writeFileSync(join(scripts, `helper${file}.js`), '');
  }
  return folder;
}

export default async function benchmark() {
  const root = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: join(root, 'home') };
  mkdirSync(env.HOME);
  const [empty, large, repository] = [
    project(root, 'empty', 0),
    project(root, 'large', 100_000),
    project(root, 'repository', 100_000),
  ];
  const commit =
    'git init -q; git add cartridge*; git -c user.name=a -c user.email=a@example.com commit -qm all';
  execFileSync('sh', ['-ec', commit], { cwd: repository, env });
  // A folder that has only just changed is searched twice.
  await sleep(2000);
  const run = (folder) => [
    ...B2C,
    'agent',
    'run',
    '--project-directory',
    folder,
    '--safety-level',
    'READ_ONLY',
    '--',
    'true',
  ];
  const [bare, ...times] = timeCommands([BARE_NODE, ...[empty, large, repository].map(run)], {
    env,
    cwd: root,
  });
  return [
    ['an empty project', 4],
    ['a project of 100,000 files', 8],
    ['a repository of 100,000 files', 8],
  ].map(([where, most], index) => ({
    what: `a confined command in ${where}`,
    measured: `${(times[index] / bare).toFixed(1)} bare Node starts (${times[index].toFixed(0)} ms)`,
    target: `${most} or fewer`,
    ok: times[index] / bare <= most,
  }));
}
