// The one place that starts git. A repository's own settings are not trusted: they must run nothing and fetch nothing.
import { type Output, requireProgram, runProgram } from './programs.js';

const INERT = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'protocol.allow=never'];
/** What git needs to find the user's settings. `GIT_DIR` and its like would point it at another repository. */
const INHERITED = /^(PATH|HOME|TMPDIR|XDG_CONFIG_HOME|DEVELOPER_DIR|GIT_CONFIG_\w+|GIT_CEILING_DIRECTORIES)$/;

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** Runs git in a folder. Its messages are in English, so that callers can match them. */
export async function runGit(
  folder: string,
  args: readonly string[],
  { env, ...options }: GitOptions = {},
): Promise<Output> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  return runProgram(requireProgram('git'), [...INERT.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: folder,
    env: { ...inherited, LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none', ...env },
    ...options,
  });
}

export function isOutsideRepository({ stderr }: Output): boolean {
  return stderr.includes('not a git repository');
}
