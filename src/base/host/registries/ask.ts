import { dirname } from 'node:path';
import { Failure } from '../../errors.js';
import { runProgramSync } from '../programs.js';

/** What npm or Python prints, asked outside any project. `need` names it if it is missing. */
export function askOutsideProject(program: string | undefined, args: string[], need: string): string {
  const env = { ...process.env, PATH: `${process.env.PATH}:${dirname(process.execPath)}` };
  const ran = program && runProgramSync(program, args, { cwd: '/', env });
  if (ran && ran.exitCode === 0) return ran.stdout;
  throw new Failure(`This needs ${need}, which is missing or does not start.`, 'Install it, on PATH.');
}
