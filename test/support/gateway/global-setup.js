// Says at once what the gateway tests lack, and afterwards removes the images and profiles that they made.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { NEEDED } from './settings.js';

const run = (program, ...args) => execa(program, args, { reject: false, timeout: 60_000 });

async function whatIsMissing() {
  const missing = Object.entries(NEEDED)
    .filter(([name]) => !process.env[name])
    .map(([name, meaning]) => `${name}: ${meaning}`);
  if ((await run('docker', 'info')).failed) missing.push('Docker, running');
  const status = await run('openshell', 'status', '-o', 'json');
  if (status.code === 'ENOENT') missing.push('openshell, on the PATH');
  else if (!/"status": *"connected"/.test(status.stdout))
    missing.push('a connected gateway: see `openshell status`');
  return missing;
}

export default async function setUp({ provide }) {
  const missing = await whatIsMissing();
  if (missing.length > 0) {
    const list = missing.map((line) => `  - ${line}`);
    throw new Error(['The gateway tests need:', ...list, 'See docs/gateway-tests.md.'].join('\n'));
  }
  console.log(`Testing with ${(await run('openshell', '--version')).stdout}`);
  const folder = mkdtempSync(join(tmpdir(), 'b2c-gateway-'));
  const file = join(folder, 'clean-up.jsonl');
  writeFileSync(file, '');
  provide('cleanUpFile', file);
  return async () => {
    // Docker and the gateway each refuse to remove what someone else has begun to use.
    for (const line of new Set(readFileSync(file, 'utf8').split('\n').filter(Boolean)))
      await run(...JSON.parse(line));
    rmSync(folder, { recursive: true });
  };
}
