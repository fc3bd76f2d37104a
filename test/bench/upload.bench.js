import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { standIns } from '../support/stand-ins.js';
import { B2C, scratchFolder, timeCommand, timeCommands } from './measure.js';

const UPLOAD = [...B2C, 'setup', 'openshell', '--safety-level', 'READ_ONLY', '--upload'];
const READ_ALL = `for (const name of fs.readdirSync('.', { recursive: true }))
  if (name.endsWith('.js')) fs.readFileSync(name, 'latin1').includes('example-password')`;

function writeCode(folder, files, text) {
  for (let index = 0; index < files; index++) {
    const parent = join(folder, 'code', String(Math.floor(index / 20)));
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${index}.js`), text.repeat(50));
  }
}

function project(files) {
  const [root, cwd] = [scratchFolder(), scratchFolder()];
  const config = { name: 'dev', hostname: 'dev.example.com', username: 'dev', password: 'example-password' };
  writeFileSync(join(cwd, 'dw.json'), JSON.stringify(config));
  writeCode(cwd, files, 'original;\n');
  const env = { PATH: process.env.PATH, HOME: root };
  return { options: { cwd, env }, gateway: standIns({ root, env }) };
}

function timePull(files) {
  const { options, gateway } = project(files);
  timeCommand(UPLOAD, options);
  writeCode(gateway.store.inSandbox('b2c-dev', '/sandbox/project'), files, 'changed;\n');
  return timeCommand([...B2C, 'agent', 'pull', '--yes'], options);
}

export default async function benchmark() {
  const commands = [
    [process.execPath, '-e', READ_ALL],
    [...UPLOAD, '--dry-run'],
  ];
  const [plain, search] = timeCommands(commands, { runs: 3, ...project(10_000).options });
  const [few, many] = [500, 5000].map(timePull);
  return [
    {
      what: 'searching 10,000 small files for an upload, against reading them',
      measured: `${(search / plain).toFixed(1)}x (${search.toFixed(0)} ms)`,
      target: 'at most 5x',
      ok: search <= 5 * plain,
    },
    {
      what: 'agent pull, 5,000 changed files against 500',
      measured: `${(many / few).toFixed(1)}x (${(many / 1000).toFixed(1)} s)`,
      target: 'at most 10x',
      ok: many <= 10 * few,
    },
  ];
}
