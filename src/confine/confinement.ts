import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Address } from '../base/address.js';

/** A host path that the command sees at the same place. Each kind of access includes the one before. */
export interface Mount {
  /** Absolute, and without links. The deepest mount decides. */
  path: string;
  /** `write` without `delete` needs Landlock (see `canWithholdDelete`); elsewhere the two are the same. */
  access: 'read' | 'write' | 'delete';
  /** Linux only: the host path to show in the place of `path`. */
  source?: string;
  /** Set where `path` itself is a link: its target. The sandbox gets the same link. */
  link?: string;
}

/** A file or folder that the command cannot read, change or move, even inside a mount. */
export interface Hidden {
  /** Absolute, and without links. */
  path: string;
  /** What a file appears to hold on Linux. By default, nothing. */
  content?: string;
  /** When that file appears to have changed, in seconds. */
  modified?: number;
}

/** A change to what a Linux sandbox finds at a path. The host's file stays as it is. */
export type Cover =
  | ({ action: 'hide' } & Hidden)
  /** `protect` makes it read-only. `restore` takes the last cover away. */
  | { action: 'protect' | 'restore'; path: string }
  /** A file becomes a link to `source`, or a folder is replaced by it. `source` is a path in the sandbox. */
  | { action: 'link' | 'replace'; path: string; source: string };

/** The one way out of a sandbox: an HTTP proxy on the host. */
export interface Proxy {
  /** Where it can lead. */
  addresses: readonly Address[];
  accept(socket: Socket): void;
  close(): void;
}

/** All that a confined command gets, beside the system's programs and a private temporary folder. */
export interface Confinement {
  command: readonly string[];
  cwd: string;
  /** The whole environment. A function is given the folder in which the command finds `files`. */
  env: Record<string, string> | ((filesFolder: string) => Record<string, string>);
  /** Read-only files, by name: a text, a function that is given their folder, or a file of the host. */
  files?: Record<string, string | ((filesFolder: string) => string) | URL>;
  mounts: readonly Mount[];
  hidden?: readonly Hidden[];
  /** Laid before the command starts, where the system can. With this key, `Confined.cover` lays more later. */
  covers?: readonly Cover[];
  /** Work that must be done before the command starts, and can be done while the sandbox is built. */
  meanwhile?: () => void;
  /** Ports of the command's own servers that the host's loopback leads to. It needs `proxy`. */
  publish?: readonly number[];
  /** Without one there is no network. It is closed when the command ends. */
  proxy?: Proxy;
  /** With `inherit` on a terminal, the command gets a terminal of its own. */
  stdio: 'inherit' | 'pipe';
}

export interface Confined extends Pick<ChildProcess, 'stdin' | 'stdout' | 'stderr'> {
  /** The command's exit code, or 128 plus the number of the signal that ended it. */
  exited: Promise<number>;
  /** Signals the command's process group. SIGKILL ends everything in the sandbox. */
  kill(signal: NodeJS.Signals): void;
  /** Whether the path is now as the cover asks. */
  cover?(cover: Cover): Promise<boolean>;
}
