import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import httpsPreload from '../../../templates/https-preload.cjs.hbs';
import { confine } from '../../confine/confine.js';
import type { Confined, Hidden, Mount, Proxy } from '../../confine/confinement.js';
import { writablePaths } from '../../confine/mount-plan.js';
import { hostPrograms, isSystem } from '../../confine/programs.js';
import { isWithin, realPath } from '../../base/host/paths.js';
import { privateFolder } from '../../base/host/state.js';
import { ownFolders } from '../request/grants.js';
import type { Home } from './home.js';

export interface Step {
  command: readonly string[];
  cwd: string;
  env: Record<string, string>;
  mounts: readonly Mount[];
  hidden?: readonly Hidden[];
  /** Without one, the home is a temporary folder. */
  home?: Home;
  /** Node or Python. Without one, the command may be any program on the user's PATH. */
  interpreter?: string;
  files?: Record<string, string>;
  /** Variables that name one of `files`. */
  fileVariables?: Record<string, string>;
  proxy?: Proxy;
}

const prefixOf = (interpreter: string): string => dirname(dirname(interpreter));

/** Our own folders, and what of the user's can lie among the system's programs, such as a registry's token. */
function privatePaths(interpreter: string, mounts: readonly Mount[]): Hidden[] {
  const prefixes = ['/usr', '/usr/local', prefixOf(process.execPath), prefixOf(interpreter)];
  const settings = prefixes.flatMap((prefix) => [join(prefix, 'etc/npmrc'), join(prefix, 'pip.conf')]);
  const home = realPath(homedir()) ?? '/';
  const isHomeShown = isSystem(dirname(home)) && !/\/s?bin$/.test(home);
  const hidesHome = isHomeShown && !mounts.some(({ path }) => isWithin(home, path));
  const paths = [...ownFolders().map(privateFolder), ...settings, ...(hidesHome ? [home] : [])];
  return [...new Set(paths.flatMap((path) => realPath(path) ?? []))].map((path) => ({ path }));
}

/** Starts a server, or a step of its install, in the embedded sandbox. */
export function confineStep(step: Step): Promise<Confined> {
  const { command, cwd, interpreter, mounts, files, proxy, home, hidden = [] } = step;
  const writable = writablePaths(mounts);
  const programs = hostPrograms([interpreter ?? command[0] ?? ''], { cwd, writable });
  const needed = programs.mounts.filter(
    ({ path }) => !interpreter || isWithin(path, prefixOf(interpreter)) || isWithin(interpreter, path),
  );
  // npm knows of the proxy by itself, so only a server needs help.
  const preloads = home && proxy;
  return confine({
    command: home?.enter(command) ?? command,
    cwd,
    files: { ...files, ...(preloads && { 'https-preload.cjs': httpsPreload({}) }) },
    proxy,
    env: (folder) => ({
      PATH: interpreter ? `${dirname(interpreter)}:/usr/local/bin:/usr/bin:/bin` : programs.path,
      HOME: process.platform === 'linux' ? '/var/tmp' : join(folder, 'tmp'),
      LANG: 'C.UTF-8',
      ...step.env,
      ...(preloads && {
        NODE_OPTIONS:
          `--require ${JSON.stringify(join(folder, 'https-preload.cjs'))} ${step.env.NODE_OPTIONS ?? ''}`.trim(),
      }),
      ...Object.fromEntries(
        Object.entries(step.fileVariables ?? {}).map(([name, file]) => [name, join(folder, file)]),
      ),
    }),
    mounts: [...needed, ...mounts, ...(home ? [{ path: home.path, access: 'delete' } as const] : [])],
    hidden: [...hidden, ...privatePaths(interpreter ?? process.execPath, mounts)],
    ...(hidden.length > 0 && { covers: [] }),
    stdio: 'pipe',
  });
}
