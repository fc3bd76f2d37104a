// What the user gives a server, in one spelling, so that the same grants always find the same consent.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  type Address,
  distinctAddresses,
  formatAddress,
  hostAndPort,
  parseAddress,
} from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import { realLocation } from '../../guard/paths.js';
import { isWithin } from '../../base/host/paths.js';
import { cachePath, dataPath, statePath } from '../../base/host/state.js';
import { isVariableName } from '../../base/text.js';

/** Each includes those before it. */
export const LEVELS = ['read', 'write', 'delete'] as const;
export type Level = (typeof LEVELS)[number];

export interface FolderGrant {
  /** The real path, and the one that the user wrote where that goes through a link. */
  path: string;
  alias?: string;
  level: Level;
}

export interface SecretGrant {
  variable: string;
  address: Address;
}

/** One grant, as a flag without its dashes and that flag's value. */
export interface Grant {
  flag: string;
  value: string;
}

export interface Grants {
  /** Outer folders come first. */
  folders: FolderGrant[];
  variables: string[];
  secrets: SecretGrant[];
  hosts: Address[];
  /** What the install may reach besides the registry. */
  installHosts: Address[];
  /** For a consent that is given ahead: folders that the client will name, such as `${workspaceFolder}`. */
  leftToClient?: Grant[];
}

/** Grants as the flags have them. */
export type GrantFlags = Partial<
  Record<Level | 'env' | 'secret' | 'allowHost' | 'installHost', readonly string[]>
>;

/** The sandbox sets these itself, or they would steer what runs before the server does. */
export const RESERVED_VARIABLE =
  /^(PATH|HOME|TMPDIR|IFS|ENV|BASH\w*|SHELLOPTS|PS4|LD_\w+|DYLD_\w+|PERL5\w+|PERLLIB|(HTTPS?|ALL|NO|https?|all|no)_(PROXY|proxy))$/;

/** These say where our own folders are. */
export const XDG_VARIABLES = ['XDG_STATE_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME'];

export const serverHomes = (): string => dataPath('mcp-homes');

export const isLeftToClient = (value: string): boolean => !value.startsWith('/') && value.includes('${');

/** Our own folders: what is in them decides what this and other servers may do. */
export function ownFolders(): string[] {
  return [statePath(), cachePath(), serverHomes()].map((folder) => realLocation(folder) ?? folder);
}

/** An MCP client starts us without a shell, so nothing has expanded `~`. */
export function absolute(path: string): string {
  return resolve(path.replace(/^~(?=\/|$)/, () => homedir()));
}

function folderGrant(given: string, level: Level): FolderGrant {
  const alias = absolute(given);
  if (given === '' || !existsSync(alias)) {
    throw new UsageError(
      `--${level}: "${given && alias}" does not exist.`,
      'Create it, or correct the path.',
    );
  }
  const path = realpathSync(alias);
  if (path === '/' || ['/proc', '/sys', '/dev', ...ownFolders()].some((own) => isWithin(path, own))) {
    throw new UsageError(`--${level}: ${path} cannot be granted.`, 'Grant the folder that the work is in.');
  }
  return alias === path ? { path, level } : { path, alias, level };
}

function variable(given: string, flag: string): string {
  const name = given.trim();
  if (!isVariableName(name)) {
    throw new UsageError(
      `${flag} takes the name of a variable, without a value.`,
      'Set the variable in the environment, then pass its name.',
    );
  }
  if (RESERVED_VARIABLE.test(name))
    throw new UsageError(`${flag}: ${name} belongs to the sandbox and cannot be granted.`);
  return name;
}

function secret(given: string): SecretGrant {
  const [, name, host] = /^([^@]*)@(?!\s*http:)(.+)$/i.exec(given) ?? [];
  if (name === undefined || host === undefined) {
    throw new UsageError(
      '--secret takes NAME@HOST: a variable, and the https host that its value is for.',
      'For example: --secret API_TOKEN@api.example.com',
    );
  }
  return { variable: variable(name, '--secret'), address: parseAddress(host, '--secret') };
}

const secretFlag = ({ variable, address }: SecretGrant): string => `${variable}@${hostAndPort(address)}`;

function addresses(given: readonly string[] = [], flag: string): Address[] {
  const distinct = distinctAddresses(given.map((text) => parseAddress(text, flag)));
  return distinct.sort((a, b) => (formatAddress(a) < formatAddress(b) ? -1 : 1));
}

export function resolveGrants(flags: GrantFlags): Grants {
  const all = LEVELS.flatMap((level) => (flags[level] ?? []).map((path) => folderGrant(path, level)));
  const widest = new Map(all.map((grant) => [grant.path, grant]));
  const folders = [...widest.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  for (const { path } of folders.filter(({ level }) => level === 'write')) {
    const outer = folders.find((other) => other.level === 'delete' && isWithin(path, other.path));
    if (!outer) continue;
    throw new UsageError(
      `--write ${path} lies inside --delete ${outer.path}, and the right to delete reaches all below it.`,
      'Leave one out, or use --read for the inner folder.',
    );
  }
  return {
    folders,
    variables: [...new Set(flags.env?.map((name) => variable(name, '--env')))].sort(),
    secrets: [...new Set(flags.secret?.map(secret).map(secretFlag))].sort().map(secret),
    hosts: addresses(flags.allowHost, '--allow-host'),
    installHosts: addresses(flags.installHost, '--install-host'),
  };
}

export function flagsOf(grants: Grants): Grant[] {
  return [
    ...grants.folders.map(({ path, level }) => ({ flag: level, value: path })),
    ...(grants.leftToClient ?? []),
    ...grants.variables.map((value) => ({ flag: 'env', value })),
    ...grants.secrets.map((each) => ({ flag: 'secret', value: secretFlag(each) })),
    ...grants.hosts.map((address) => ({ flag: 'allow-host', value: hostAndPort(address) })),
    ...grants.installHosts.map((address) => ({ flag: 'install-host', value: hostAndPort(address) })),
  ];
}

/** A sandbox holds real paths only, so an argument that names a grant through a link must name the real one. */
export function withRealPaths(args: readonly string[], { folders }: Grants): string[] {
  return args.map((arg) => {
    const given = absolute(arg);
    const grant = folders.find(({ alias }) => alias && isWithin(given, alias));
    if (!grant || !existsSync(given)) return arg.startsWith('~/') ? given : arg;
    return grant.path + given.slice(grant.alias?.length);
  });
}
