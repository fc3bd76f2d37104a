// Linux can make a path read-only only if it exists, so reserved names get an empty folder, which git ignores.
// Runs in one project share these. Each lists the ones it relies on, and the last to end removes them.
import { spawn } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord, sha256, writeRecord } from '../../records.js';
import { statePath } from '../../state.js';
import { exitCodeOf, isAlive } from '../child.js';
import { entriesOf } from '../paths.js';

interface Run {
  version: 1;
  stubs: string[];
}

/** Waits for its input to end, as it does even if we are killed, and then gives the sandbox time to die too. */
const JANITOR = 'read -r _ || sleep 0.2; rm -f -- "$0"; rmdir -- "${0%/*}" && rmdir -- "$@"';

/** Makes the folders. `release` removes those that are still empty. */
export function holdStubs(
  project: string,
  paths: readonly string[],
): { held: string[]; release(): Promise<unknown> } {
  const runs = statePath('runs', sha256(project).slice(0, 32));
  const others = entriesOf(runs).filter(({ name }) => name.endsWith('.json'));
  const inherited = others.flatMap(({ name }) => readRecord<Run>(join(runs, name), 1)?.stubs ?? []);
  const stubs = [...new Set([...inherited, ...paths])];
  const own = join(runs, `${process.pid}.json`);
  writeRecord<Run>(own, { version: 1, stubs });
  for (const { name } of others) if (!isAlive(parseInt(name))) rmSync(join(runs, name), { force: true });

  const janitor = spawn('/bin/sh', ['-c', JANITOR, own, ...stubs], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const done = exitCodeOf(janitor);
  const held = paths.filter((path) => {
    try {
      mkdirSync(path, { recursive: true });
      return true;
    } catch {
      return false;
    }
  });
  return {
    held,
    release() {
      janitor.stdin.on('error', () => undefined).end('\n');
      return done;
    },
  };
}
