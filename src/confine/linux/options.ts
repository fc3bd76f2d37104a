// What bubblewrap is told: the mounts, the environment and the scripts that start the command.
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import doorScript from '../../../templates/door.sh.hbs';
import landlockScript from '../../../templates/landlock.pl.hbs';
import initScript from '../../../templates/sandbox-init.sh.hbs';
import { entryAt, isWithin } from '../../base/host/paths.js';
import { shellCommand, shellQuote } from '../../base/text.js';
import type { Confinement, Hidden, Mount } from '../confinement.js';
import { writeGivenFiles } from '../given-files.js';
import { KEEPER_STORE } from './keeper.js';
import { hostSockets, passwdWithUser, systemLayout } from './system.js';
import {
  type Mask,
  SCRATCH_FOLDERS,
  deletablePaths,
  deletableScratch,
  mountArguments,
  passagesThroughScratch,
} from '../mount-plan.js';
import { DOOR_FOLDER, PROXY_PORT } from './own-servers.js';
import { proxyEnvironment } from '../proxy-env.js';
import type { SystemProgram } from '../requirements.js';

export const FILES = '/run/b2c';
const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];

export type Programs = Partial<Record<SystemProgram, string>>;

function masksFor(hidden: readonly Hidden[], staging: string): Mask[] {
  return hidden.flatMap(({ path, content = '', modified }, index): Mask[] => {
    const entry = entryAt(path);
    if (!entry) return [];
    if (entry.isDirectory()) return [{ path, access: 'none' }];
    const source = join(staging, `mask-${index}`);
    writeFileSync(source, content, { mode: entry.mode & 0o777 });
    if (modified) utimesSync(source, modified, modified);
    return [{ path, access: 'none', source }];
  });
}

/** The scripts that start the relay, the terminal and Landlock, as far as `programs` has what they take. */
function startScripts(
  spec: Confinement,
  shell: string | undefined,
  programs: Programs,
): Record<string, string> {
  const { setsid, socat, script, perl } = programs;

  const wrapper = perl ? [perl, `${FILES}/landlock.pl`, ...deletablePaths(spec.mounts), '--'] : [];
  const relay = setsid && socat && shellCommand([setsid, socat, '-b262144', '-t300']);
  const onTerminal = [
    shell === undefined ? 'unset SHELL' : `SHELL=${shellQuote(shell)}`,
    `exec ${shellCommand([...wrapper, ...spec.command])} ${isatty(2) ? '' : '2>&6'} 6>&-`,
  ];
  const init = initScript({
    relay: relay && { command: relay, port: PROXY_PORT, door: DOOR_FOLDER },
    files: FILES,
    terminal: script && { script: shellQuote(script), command: shellQuote(onTerminal.join('; ')) },
    wrapper: shellCommand(wrapper),
  });
  return {
    'init.sh': init,
    ...(socat && { 'door.sh': doorScript({ socat: shellQuote(socat) }) }),
    ...(perl && { 'landlock.pl': landlockScript({}) }),
  };
}

/** `open` gives the number under which bubblewrap will find a file open. */
export function bwrapOptions(
  spec: Confinement,
  programs: Programs,
  staging: string,
  open: (path: string) => number,
): string[] {
  const given = typeof spec.env === 'function' ? spec.env(FILES) : spec.env;
  const { proxy } = spec;
  const env = {
    TMPDIR: deletableScratch(spec.mounts)[0] ?? '/tmp',
    ...(proxy ? proxyEnvironment(given, { proxy, port: PROXY_PORT, filesFolder: FILES }) : given),
  };
  const files = { ...spec.files, ...startScripts(spec, given.SHELL, programs) };
  const givenFiles = writeGivenFiles(files, staging, FILES);

  const system = systemLayout();
  const passwd = passwdWithUser();
  if (passwd) writeFileSync(join(staging, 'passwd'), passwd);
  const shown = [...system.mounts, ...spec.mounts];
  const isShown = (path: string): boolean => shown.some((mount) => isWithin(path, mount.path));
  const helpers = Object.values(programs).flatMap((path): Mount[] =>
    isShown(path) ? [] : [{ path, access: 'read' }],
  );
  const hidden = [
    ...(spec.hidden ?? []),
    ...[...hostSockets(), staging].filter(isShown).map((path) => ({ path })),
  ];
  // A copy is quicker than a mount, for which bubblewrap reads the whole mount table.
  const copy = (path: string, to: string): string[] => ['--file', String(open(path)), to];
  const passages = passagesThroughScratch(shown, spec.cwd);
  return [
    ...ISOLATION,
    ...['--info-fd', '4', '--dev', '/dev', ...SCRATCH_FOLDERS.flatMap((folder) => ['--tmpfs', folder])],
    ...['--dir', KEEPER_STORE, ...(proxy ? ['--tmpfs', DOOR_FOLDER] : [])],
    ...system.links,
    ...passages.flatMap((folder) => ['--tmpfs', folder]),
    ...system.files.flatMap((path) =>
      copy(passwd && path === '/etc/passwd' ? join(staging, 'passwd') : path, path),
    ),
    ...mountArguments([...shown, ...helpers], masksFor(hidden, staging)),
    ...[...givenFiles].flatMap(([name, path]) => copy(path, `${FILES}/${name}`)),
    ...(proxy ? ['--ro-bind', join(staging, 'proxy'), `${FILES}/proxy`] : []),
    ...['--proc', '/proc', '--dir', spec.cwd, '--remount-ro', '/', '--chdir', spec.cwd],
    ...passages.flatMap((folder) => ['--remount-ro', folder]),
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}
