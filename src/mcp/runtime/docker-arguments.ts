// The command lines of the Docker runtime. templates/mcp/entrypoint.sh is their other end.
import landlockScript from '../../../templates/landlock.pl.hbs';
import { type Address, hostAndPort } from '../../base/address.js';
import type { Mount } from '../../confine/confinement.js';
import { deletablePaths, deletableScratch } from '../../confine/mount-plan.js';

/** Where the entrypoint installs. */
export const PACKAGE_FOLDER = '/opt/mcp';

export const ENTRYPOINT_VARIABLES = [
  'RUNTIME',
  'PACKAGE',
  'PRE_INSTALLED',
  'EXE',
  'ALLOWED_EGRESS',
  'EXTRA_DNS',
  'ALLOW_LOOPBACK',
  'INSTALL_ONLY',
  'INSTALL_EGRESS',
  'NPMRC',
  'RUN_AS',
];

/** What the entrypoint needs to set the firewall and then to drop all of these. */
const CAPABILITIES = ['NET_ADMIN', 'NET_RAW', 'SETUID', 'SETGID', 'SETPCAP', 'CHOWN', 'KILL'];

/** The client fills each of these from ~/.docker/config.json, passwords and all, unless the command line sets it. */
const PROXY_VARIABLES = ['HTTP', 'HTTPS', 'FTP', 'ALL', 'NO'].flatMap((kind) => [
  `${kind}_PROXY`,
  `${kind.toLowerCase()}_proxy`,
]);

export interface Container {
  name: string;
  image: string;
  /** For the entrypoint. Their values are in the argument list. */
  settings: Record<string, string>;
  /** Their values are not: the client reads them from its own environment. */
  secretNames: readonly string[];
  binds: readonly { source: string; target?: string; readOnly: boolean }[];
  cwd?: string;
  args?: readonly string[];
}

export function egress(addresses: readonly Address[]): string {
  return addresses.map(hostAndPort).join(' ');
}

/** `--mount` is CSV, so a comma in a path could otherwise add a field. */
function field(name: string, path: string): string {
  return `"${name}=${path.replaceAll('"', '""')}"`;
}

export function runArguments({
  name,
  image,
  settings,
  secretNames,
  binds,
  cwd,
  args = [],
}: Container): string[] {
  const reachesHost = Object.values(settings).some((value) => value.includes('host.docker.internal:'));
  return [
    ...['run', '--rm', '--interactive', '--init', '--name', name, '--log-driver', 'none', '--user', '0:0'],
    ...['--cap-drop', 'ALL', ...CAPABILITIES.flatMap((capability) => ['--cap-add', capability])],
    ...['--security-opt', 'no-new-privileges', '--pids-limit', '1024'],
    // An image that does not extend ours must fail, rather than run without a firewall.
    ...['--entrypoint', '/usr/local/lib/mcp-entrypoint.sh'],
    ...(reachesHost ? ['--add-host', 'host.docker.internal:host-gateway'] : []),
    ...Object.entries(settings).flatMap(([key, value]) => ['--env', `${key}=${value}`]),
    ...PROXY_VARIABLES.flatMap((key) => (secretNames.includes(key) ? [] : ['--env', `${key}=`])),
    ...secretNames.flatMap((key) => ['--env', key]),
    ...binds.flatMap(({ source, target = source, readOnly }) => [
      '--mount',
      [
        'type=bind',
        field('source', source),
        field('target', target),
        ...(readOnly ? ['readonly'] : []),
      ].join(),
    ]),
    ...(cwd ? ['--workdir', cwd] : []),
    ...['--', image, ...args],
  ];
}

/** The command under Landlock, so that it can delete only where that is granted. */
export function withholdingDelete(command: readonly string[], mounts: readonly Mount[]): string[] {
  const [temporary = '/tmp'] = deletableScratch(mounts);
  const landlock = ['perl', '-e', landlockScript({}), ...deletablePaths(mounts), '--'];
  return ['env', `TMPDIR=${temporary}`, ...landlock, ...command];
}
