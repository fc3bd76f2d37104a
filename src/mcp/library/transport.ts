import { PassThrough } from 'node:stream';
import { formatAddress } from '../../base/address.js';
import { Failure } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { printable } from '../../base/text.js';
import {
  DomainPort,
  EnvironmentVariable,
  FSAccess,
  SecretVariable,
  type RuntimePermission,
} from './access.js';
import { type GrantFlags, resolveGrants } from '../request/grants.js';
import type { Progress } from '../prepare.js';
import { MCPManifest, type ManifestFields } from '../request/manifest.js';
import { resolveTarget } from '../request/target.js';
import { readLines } from '../relay/lines.js';

export interface SandboxedMCPStdioOptions {
  /** A manifest, its fields, the path of its file, or `npm:PACKAGE` or `pypi:PACKAGE`. */
  manifest: MCPManifest | ManifestFields | string;
  runtimeArgs?: readonly string[];
  runtimePermissions?: readonly RuntimePermission[];
  /** The path of a guard file, what one would hold, or a `SandboxPolicy`. */
  guard?: string | object;
  runtime?: 'embedded' | 'docker';
  image?: string;
  /** What the install may reach besides the registry, as `HOST` or `HOST:PORT`. */
  installHosts?: readonly string[];
  /** Consent without being asked, like `--yes`. */
  yes?: boolean;
  /** Like the flags of these names. */
  pinTools?: boolean;
  hideSecretFiles?: boolean;
}

const OPTIONS: (keyof SandboxedMCPStdioOptions)[] = [
  'manifest',
  'runtimeArgs',
  'runtimePermissions',
  'guard',
  'runtime',
  'image',
  'installHosts',
  'yes',
  'pinTools',
  'hideSecretFiles',
];

const tell = (...lines: string[]): void =>
  void process.stderr.write(`${lines.map(printable).join('\n  ')}\n`);
const STDERR: Progress = {
  step: tell,
  warn: (message) => tell(`Warning: ${message}`),
  show: (heading, lines) => tell(heading, ...lines),
};

function flagOf(permission: RuntimePermission): [keyof GrantFlags, string] {
  if (permission instanceof FSAccess) {
    return [permission.delete ? 'delete' : permission.write ? 'write' : 'read', permission.path];
  }
  if (permission instanceof EnvironmentVariable) return ['env', permission.name];
  if (permission instanceof SecretVariable) return ['secret', `${permission.name}@${permission.host}`];
  if (permission instanceof DomainPort) {
    return ['allowHost', formatAddress({ host: permission.domain, port: permission.port })];
  }
  throw new TypeError(
    'runtimePermissions takes FSAccess, EnvironmentVariable, SecretVariable and DomainPort.',
  );
}

function grantFlagsOf({ runtimePermissions = [], installHosts }: SandboxedMCPStdioOptions): GrantFlags {
  const flags: GrantFlags = { installHost: installHosts };
  for (const [flag, value] of runtimePermissions.map(flagOf)) flags[flag] = [...(flags[flag] ?? []), value];
  return flags;
}

/** A confined MCP server, as a transport for the MCP SDK's client. It does what `b2c mcp run` does. */
export class SandboxedMCPStdio {
  readonly manifest: MCPManifest;
  readonly #options: SandboxedMCPStdioOptions;
  #running: Promise<{ write(line: string): void; close(): Promise<void> }> | undefined;

  // As methods, these fit every release of the SDK without our naming its types.
  onclose?(): void;
  onerror?(error: Error): void;
  onmessage?(message: object): void;

  constructor(options: SandboxedMCPStdioOptions) {
    const { manifest } = options;
    this.#options = options;
    for (const key of Object.keys(options).filter((key) => !OPTIONS.some((known) => known === key)))
      STDERR.warn(`SandboxedMCPStdio ignores the option "${key}". ${didYouMean(key, OPTIONS)}`);
    for (const key of ['runtimeArgs', 'runtimePermissions', 'installHosts'] as const)
      if (!Array.isArray(options[key] ?? [])) throw new TypeError(`${key} takes an array.`);
    if (typeof manifest === 'string')
      this.manifest = resolveTarget(manifest, [], grantFlagsOf(options)).manifest;
    else this.manifest = manifest instanceof MCPManifest ? manifest : new MCPManifest(manifest);
  }

  /** Asks for consent and installs, where that is still to do, then starts the server. A client calls this. */
  async start(): Promise<void> {
    if (this.#running) throw new Error(`${this.manifest.name} is running already.`);
    this.#running = this.#launch();
    try {
      await this.#running;
    } catch (error) {
      this.#running = undefined;
      if (error instanceof Failure && error.hint) error.message += `\n${error.hint}`;
      throw error;
    }
  }

  async send(message: object): Promise<void> {
    if (!this.#running) throw new Error(`${this.manifest.name} is not running.`);
    (await this.#running).write(`${JSON.stringify(message)}\n`);
  }

  /** Resolves once the server has ended and its audit log is on disk. */
  async close(): Promise<void> {
    await (await this.#running?.catch(() => undefined))?.close();
  }

  async #launch(): Promise<{ write(line: string): void; close(): Promise<void> }> {
    const { runtimeArgs: args = [], runtime = 'embedded' } = this.#options;
    const grants = resolveGrants(grantFlagsOf(this.#options));
    const request = { ...this.#options, manifest: this.manifest, args, grants, runtime };

    const [{ prepare }, { serve }] = await Promise.all([import('../prepare.js'), import('../launch.js')]);
    const input = new PassThrough();
    const output = new PassThrough();
    const session = await serve(await prepare(request, STDERR), { input, output }, STDERR);
    const onLine = (line: string): void => {
      try {
        this.onmessage?.(JSON.parse(line) as object);
      } catch (cause) {
        this.onerror?.(new Error('The client could not take a message.', { cause }));
      }
    };
    readLines(output, onLine, () => this.onerror?.(new Error('A message was too long.')));
    const closed = session.ended
      .then(({ problem }) => problem && this.onerror?.(new Error(problem)))
      .catch((error: Error) => this.onerror?.(error))
      .then(() => {
        this.#running = undefined;
        this.onclose?.();
      });
    return {
      write: (line) => void (input.writable && input.write(line)),
      async close() {
        input.end();
        const impatience = setTimeout(() => session.stop('SIGTERM'), 2000);
        await closed.finally(() => clearTimeout(impatience));
      },
    };
  }
}
