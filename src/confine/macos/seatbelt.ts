// The Seatbelt profile of a macOS sandbox. Of two rules that match, the later one wins.
import { foldersAbove, isWithin } from '../../base/host/paths.js';
import type { Confinement } from '../confinement.js';
import { writablePaths } from '../mount-plan.js';

/** What the profile needs to know beside the confinement. */
export interface Circumstances {
  /** Holds the files that the command is given, and `tmp`. */
  staging: string;
  home: string;
  proxyPort?: number;
  /** The device of the user's terminal, if the command shares it. */
  terminal?: string;
}

/** All that is not denied is readable. Homebrew's `var` holds databases and an OpenShell gateway's keys. */
const USER_DATA = [
  ...['/Users', '/Volumes', '/private/tmp', '/private/var/tmp', '/private/var/folders', '/private/var/root'],
  ...['/opt/homebrew/var', '/usr/local/var'],
];
const DEVICES = ['null', 'zero', 'stdout', 'stderr', 'tty', 'dtracehelper', 'autofs_nowait'];
const TERMINALS = '(regex #"^/dev/ttys[0-9]+$")';

/** A path is a string here, never a pattern, so brackets and stars in it mean nothing. */
const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
const below = (path: string): string => `(subpath ${quoted(path)})`;
const exactly = (path: string): string => `(literal ${quoted(path)})`;

function fileRules({ mounts, hidden = [] }: Confinement, { staging, home }: Circumstances): string[] {
  const layers = [
    ...[...USER_DATA, home].map((path) => ({ path, access: 'none' })),
    { path: staging, access: 'read' },
    { path: `${staging}/tmp`, access: 'delete' },
    ...mounts,
    ...hidden.map(({ path, content }) => ({ path, access: content === undefined ? 'none' : 'listed' })),
  ].toSorted((a, b) => a.path.length - b.path.length);
  const rules = layers.flatMap(({ path, access }) => {
    const filter = below(path);
    if (access === 'none') return [`(deny file-read* file-write* ${filter})`];
    // Git must see a hidden file's size and time, or it takes the file for deleted.
    if (access === 'listed') return [`(deny file-read-data file-read-xattr file-write* ${filter})`];
    if (access === 'read') return [`(allow file-read* ${filter})`, `(deny file-write* ${filter})`];
    return [`(allow file-read* file-write* ${filter})`];
  });
  // A rule goes by the path, so the folders above a protected path must keep their names.
  const writable = writablePaths(mounts);
  const pinned = [...mounts.filter(({ access }) => access === 'read'), ...hidden]
    .flatMap(({ path }) => foldersAbove(path))
    .filter((folder) => writable.some((outer) => isWithin(folder, outer)));
  return [
    '(deny file-write*)',
    `(allow file-write* ${DEVICES.map((name) => exactly(`/dev/${name}`)).join(' ')} (subpath "/dev/fd"))`,
    ...rules,
    '(allow file-read-metadata (vnode-type DIRECTORY))',
    ...[...new Set([...writable, ...pinned])].map((folder) => `(deny file-write-unlink ${exactly(folder)})`),
  ];
}

/** The user's terminal and those that the command opens itself, but no other. */
function terminalRules(terminal: string | undefined): string[] {
  const use = 'file-read* file-write* file-ioctl';
  return [
    `(deny ${use} ${TERMINALS})`,
    '(allow pseudo-tty)',
    `(allow ${use} (literal "/dev/ptmx"))`,
    `(allow ${use} (require-all ${TERMINALS} (extension "com.apple.sandbox.pty")))`,
    ...(terminal ? [`(allow ${use} ${exactly(terminal)})`] : []),
  ];
}

/** Two calls give away another process's arguments and environment. */
const PROCESS_RULES = [
  '(deny sysctl-read (sysctl-name-regex #"procargs"))',
  '(deny process-info-pidinfo)',
  '(allow process-info-pidinfo (target same-sandbox))',
];

/** The sandbox shares the host's loopback, so the command may listen and connect on the published ports alone. */
function portRules(ports: readonly number[]): string[] {
  return ports.flatMap((port) => [
    `(allow network-bind network-inbound (local ip "localhost:${port}"))`,
    `(allow network-outbound (remote ip "localhost:${port}"))`,
  ]);
}

/** What any program needs of macOS, as srt has it: system services, and the proxy's port as the only network. */
async function baseProfile(proxyPort: number | undefined): Promise<string> {
  const srt = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  const line = srt.wrapCommandWithSandboxMacOS({
    command: 'true',
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    httpProxyPort: proxyPort,
    // File watchers need this service.
    allowMachLookup: ['com.apple.FSEvents'],
    // srt would read paths as patterns, and open /tmp/claude. So the rules for files are ours.
    readConfig: undefined,
    writeConfig: undefined,
  });
  const [, profile] =
    /sandbox-exec -p '(\(version 1\)\n\(deny default.*)' \/bin\/sh -c true$/s.exec(line) ?? [];
  if (!profile) throw new Error('This version of @anthropic-ai/sandbox-runtime gives no Seatbelt profile.');
  return profile.replaceAll(`'"'"'`, "'");
}

export async function seatbeltProfile(spec: Confinement, circumstances: Circumstances): Promise<string> {
  return [
    await baseProfile(circumstances.proxyPort),
    ...fileRules(spec, circumstances),
    ...terminalRules(circumstances.terminal),
    ...PROCESS_RULES,
    ...portRules(spec.publish ?? []),
  ].join('\n');
}
