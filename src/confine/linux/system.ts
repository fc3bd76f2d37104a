import { existsSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { unlessThrown } from '../../base/errors.js';
import { entriesOf, entryAt, realPath } from '../../base/host/paths.js';
import { userName } from '../../base/host/user.js';
import type { Mount } from '../confinement.js';
import { SYSTEM_FOLDERS } from '../programs.js';

/** What programs need of /etc. The rest stays out, as root could read passwords and host keys there. */
const ETC =
  /^(alternatives|passwd|group|hosts|nsswitch\.conf|ld\.so\..*|ld-musl.*|localtime|timezone|os-release|debian_version|services|protocols|mime\.types|terminfo|inputrc|fonts|ca-certificates|crypto-policies|chromium(\.d)?|java.*|python.*|perl)$/;
const READABLE_BY_ALL = 0o004;
const TRUST = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/tls/certs',
  'pki/tls/openssl.cnf',
  'pki/ca-trust',
];

/** The system's programs and libraries: folders to mount, files to copy, and the bwrap arguments for links such as /bin. */
export function systemLayout(): { mounts: Mount[]; files: string[]; links: string[] } {
  const etc = entriesOf('/etc').flatMap(({ name }) => (ETC.test(name) ? [name] : []));
  const mounts: Mount[] = [];
  const files: string[] = [];
  const links: string[] = [];
  for (const path of [...SYSTEM_FOLDERS, ...[...etc, ...TRUST].map((name) => `/etc/${name}`)]) {
    const entry = entryAt(path);
    if (entry?.isSymbolicLink()) links.push('--symlink', readlinkSync(path), path);
    else if (entry?.isFile() && entry.mode & READABLE_BY_ALL) files.push(path);
    else if (entry) mounts.push({ path, access: 'read' });
  }
  return { mounts, files, links };
}

/** /etc/passwd with the user, if it lacks them. A company's directory is out of reach inside, and Node programs ask. */
export function passwdWithUser(): string | undefined {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const text = unlessThrown(() => readFileSync('/etc/passwd', 'utf8')) ?? '';
  if (new RegExp(`^[^:]*:[^:]*:${uid}:`, 'm').test(text)) return undefined;
  return `${userName()}:x:${uid}:${gid}::/var/tmp:/bin/sh\n${text}`;
}

/** The Unix sockets that the host serves now. Even a read-only mount would let a command connect to them. */
export function hostSockets(): string[] {
  const named = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm));
  return [...named].flatMap((path) => (entryAt(path)?.isSocket() ? (realPath(path) ?? []) : []));
}

const CLOSE_ON_EXEC = 0o2000000;

/** Descriptors that whoever started us left open, and that a child would inherit in turn. */
export function strayDescriptors(): number[] {
  return readdirSync('/proc/self/fdinfo')
    .map(Number)
    .filter((fd) => {
      const file = `/proc/self/fdinfo/${fd}`;
      if (fd <= 2 || !existsSync(file)) return false;
      const [, flags = '0'] = /^flags:\s*(\d+)/m.exec(readFileSync(file, 'utf8')) ?? [];
      return (parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
    });
}
