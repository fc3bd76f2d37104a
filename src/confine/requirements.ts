import { existsSync } from 'node:fs';
import { Failure } from '../base/errors.js';
import { findProgram, runProgramSync } from '../base/host/programs.js';

/** Each program that a Linux sandbox can need, with its package by package manager. */
const PACKAGES = {
  bwrap: { default: 'bubblewrap' },
  socat: { default: 'socat' },
  setsid: { default: 'util-linux' },
  script: { default: 'util-linux', 'apt-get': 'bsdutils', dnf: 'util-linux-script', apk: 'util-linux-misc' },
  perl: { default: 'perl' },
} satisfies Record<string, Record<string, string>>;
export type SystemProgram = keyof typeof PACKAGES;

const INSTALL = { 'apt-get': 'install', dnf: 'install', zypper: 'install', pacman: '-S', apk: 'add' };

export const NAMESPACE_HINT =
  'bubblewrap needs unprivileged user namespaces. Ubuntu 24.04 and later restrict them through AppArmor, ' +
  'and so do most containers: see "Requirements" in docs/embedded-sandbox.md.';

/** What Seatbelt cannot close, or is not known to. */
export const MACOS_GAPS =
  "The sandbox is untested on macOS, and weaker there: the command shares your terminal, other programs on this Mac can use its proxy, and it may be able to read your other processes' variables.\n" +
  'Keep secrets in dw.json, not in your shell. See "macOS" in docs/embedded-sandbox.md.';

function notInstalled(missing: readonly SystemProgram[]): Failure {
  const isPresent = (name: string): boolean => existsSync(`/usr/bin/${name}`) || existsSync(`/sbin/${name}`);
  const [manager, verb] = Object.entries(INSTALL).find(([name]) => isPresent(name)) ?? ['apt-get', 'install'];
  const names = new Set(
    missing.map(
      (program) => (PACKAGES[program] as Record<string, string>)[manager] ?? PACKAGES[program].default,
    ),
  );
  return new Failure(
    `The sandbox needs ${[...names].join(' and ')}: ${missing.join(', ')} not found on PATH. Nothing was run.`,
    `Install with: sudo ${manager} ${verb} ${[...names].join(' ')}`,
  );
}

/** The real paths of these programs, or a failure that names the missing packages and how to install them. */
export function requirePrograms(
  names: readonly SystemProgram[],
  untrusted?: readonly string[],
): Partial<Record<SystemProgram, string>> {
  const found = Object.fromEntries(names.map((name) => [name, findProgram(name, untrusted)]));
  const missing = names.filter((name) => found[name] === undefined);
  if (missing.length > 0) throw notInstalled(missing);
  return found;
}

export function unsupportedPlatform(): Failure {
  return new Failure(
    `The embedded sandbox runs on Linux and macOS, not on ${process.platform}.`,
    'On Windows, use WSL 2.',
  );
}

/** Why nothing can be confined on this machine, if that is so. It tries an empty sandbox. */
export function confinementProblem(): Failure | undefined {
  if (process.platform === 'darwin') return undefined;
  if (process.platform !== 'linux') return unsupportedPlatform();
  const missing = (['bwrap', 'socat', 'setsid', 'script'] as const).filter((name) => !findProgram(name));
  if (missing.length > 0) return notInstalled(missing);
  const trial = ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', '/bin/sh', '-c', ':'];
  const { exitCode, stderr } = runProgramSync('bwrap', trial, { env: {} });
  return exitCode === 0
    ? undefined
    : new Failure(`The sandbox does not start: ${stderr.trim()}`, NAMESPACE_HINT);
}

/** Whether this machine enforces `write` without `delete`: Linux with Landlock, and Perl to call it. */
export function canWithholdDelete(): boolean {
  const perl = process.platform === 'linux' ? findProgram('perl') : undefined;
  const askVersion = 'exit(syscall(444, 0, 0, 1) < 1)';
  return perl !== undefined && runProgramSync(perl, ['-e', askVersion], { env: {} }).exitCode === 0;
}
