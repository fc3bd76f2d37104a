import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const B2C = [process.execPath, join(import.meta.dirname, '../../bin/b2c.js')];
export const BARE_NODE = [process.execPath, '-e', '0'];

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

const SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), 'b2c-bench-')));
process.once('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

/** A folder that is removed when the benchmarks end. */
export function scratchFolder() {
  return mkdtempSync(join(SCRATCH, 'f'));
}

/** Milliseconds that one run of a command takes. The command must succeed. */
export function timeCommand([file, ...args], options) {
  const start = performance.now();
  const { status, stderr } = spawnSync(file, args, { stdio: ['ignore', 'ignore', 'pipe'], ...options });
  if (status !== 0) throw new Error(`${[file, ...args].join(' ')} exited with ${status}: ${stderr}`);
  return performance.now() - start;
}

/** The median milliseconds of each command. They take turns, so that drift hits all alike. */
export function timeCommands(commands, { runs = 15, ...options } = {}) {
  const rounds = Array.from({ length: runs }, () => commands.map((command) => timeCommand(command, options)));
  return commands.map((_, index) => median(rounds.map((round) => round[index])));
}

/** A command's peak resident memory in MB, from GNU time. */
export function peakMemory(command, options) {
  const report = join(scratchFolder(), 'time');
  timeCommand(['/usr/bin/time', '-f', '%M', '-o', report, ...command], options);
  return (Number(readFileSync(report, 'utf8')) * 1024) / 1e6;
}
