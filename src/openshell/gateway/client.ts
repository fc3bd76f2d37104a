import type { ChildProcess, SpawnOptions } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { shellCommand } from '../../base/text.js';
import { type Output, outputOf } from '../../base/host/programs.js';
import { ProgramFailure, type ToolOptions, type Secret, runTool, startTool } from './programs.js';
import { type Place, placeFlags } from './place.js';

/** The part of `sandbox get` that we read. `policy_source` is missing from a list. */
export interface Sandbox {
  id: string;
  name: string;
  phase: string;
  /** `YYYY-MM-DD HH:MM:SS`, in UTC. */
  created_at?: string;
  labels?: Record<string, string>;
  policy_source?: string;
  /** The revision that the sandbox has loaded. */
  current_policy_version?: number;
  conditions?: { status?: string; reason?: string; message?: string }[];
}

interface GatewayStatus {
  gateway?: string;
  server?: string;
  status: string;
  version?: string;
  error?: string;
  authentication?: { status?: string };
}

/** How many lines of a sandbox's log the gateway keeps. */
export const LOG_BUFFER_LINES = 2000;

/** `openshell`, the choice of gateway and workspace, and these arguments. */
export function openshellCommand(place: Place, ...args: string[]): ['openshell', ...string[]] {
  return ['openshell', ...placeFlags(place), ...args];
}

/** Runs a command in a sandbox for its answer. A login shell would first run the profile, which the agent can write. */
export function probeArguments(sandbox: string, ...command: string[]): string[] {
  return ['sandbox', 'exec', '-n', sandbox, '--no-tty', '--no-login-shell', '--', ...command];
}

/** The one place that runs `openshell`. */
export class OpenShell {
  constructor(
    readonly place: Place = {},
    private readonly secrets: readonly Secret[] = [],
  ) {}

  /** A command for the user to type. Another gateway may have a sandbox of the same name. */
  commandLine(...args: string[]): string {
    return shellCommand(openshellCommand(this.place, ...args));
  }

  run(args: readonly string[], options: ToolOptions = {}): Promise<Output> {
    return runTool(openshellCommand(this.place, ...args), { secrets: this.secrets, ...options });
  }

  /** For a command whose streams the caller handles. */
  start(args: readonly string[], options?: SpawnOptions): ChildProcess {
    return startTool(openshellCommand(this.place, ...args), { secrets: this.secrets }, options);
  }

  /** Runs a command in a sandbox, and gives what it prints. */
  async probe(sandbox: string, command: readonly string[], options?: ToolOptions): Promise<string> {
    return (await this.run(probeArguments(sandbox, ...command), options)).stdout;
  }

  json<T>(...args: string[]): Promise<T> {
    return this.ask(...args, '-o', 'json');
  }

  /** Runs a command that prints a JSON object. */
  async ask<T>(...args: string[]): Promise<T> {
    const { stdout } = await this.run(args);
    try {
      const answer: unknown = JSON.parse(stdout);
      if (isObject(answer)) return answer as T;
    } catch {
      // Text is as useless as JSON of another shape.
    }
    throw new Failure(
      `\`openshell ${shellCommand(args)}\` did not print a JSON object.`,
      'Upgrade OpenShell.',
    );
  }

  /** The answer, or `undefined` if the gateway says that there is no such thing. Other errors stay errors. */
  async ifFound<T>(kind: 'sandbox' | 'provider' | 'profile', answer: Promise<T>): Promise<T | undefined> {
    try {
      return await answer;
    } catch (error) {
      const notFound = new RegExp(`${kind} ('[^']*' )?not found`, 'i');
      if (error instanceof ProgramFailure && notFound.test(error.said)) return undefined;
      throw error;
    }
  }

  /** The first line of `openshell --version`. */
  async version(): Promise<string> {
    return (await runTool(['openshell', '--version'], { secrets: this.secrets })).stdout.trim();
  }

  /** The exit code of `status` proves nothing, so callers must read the answer. */
  status(): Promise<GatewayStatus> {
    return this.json('status');
  }

  sandbox(name: string): Promise<Sandbox | undefined> {
    return this.ifFound('sandbox', this.json<Sandbox>('sandbox', 'get', name));
  }

  /** Asks after a sandbox until the answer is `done`. `until` ends the sentence "It was not …" of a timeout. */
  async waitFor(
    name: string,
    done: (sandbox?: Sandbox) => boolean,
    { seconds, until }: { seconds: number; until: string },
  ): Promise<Sandbox | undefined> {
    const deadline = Date.now() + seconds * 1000;
    for (let pause = 100; Date.now() < deadline; pause = Math.min(pause * 2, 2000)) {
      const sandbox = await this.sandbox(name);
      if (done(sandbox)) return sandbox;
      await sleep(pause);
    }
    throw new Failure(
      `The sandbox ${name} was not ${until} after ${seconds} s.`,
      `See why with \`${this.commandLine('sandbox', 'get', name)}\`, and run this again.`,
    );
  }

  /** Waits out a deletion, which the gateway may only have accepted. */
  async waitUntilGone({ name, id }: Pick<Sandbox, 'name'> & { id?: string }): Promise<void> {
    await this.waitFor(name, (found) => !found || found.id !== id, { seconds: 300, until: 'gone' });
  }

  private async allPages<T>(key: 'sandboxes' | 'providers', ...list: string[]): Promise<T[]> {
    const all: T[] = [];
    let token: string | undefined;
    do {
      const paging = token ? ['--page-token', token] : [];
      const page = await this.json<Partial<Record<typeof key, T[]>> & { next_page_token?: string }>(
        ...list,
        ...paging,
      );
      all.push(...(page[key] ?? []));
      token = page.next_page_token;
    } while (token);
    return all;
  }

  sandboxes(): Promise<Sandbox[]> {
    return this.allPages('sandboxes', 'sandbox', 'list');
  }

  /** The names of all providers, or of those that are attached to a sandbox. */
  async providerNames(sandbox?: string): Promise<string[]> {
    const list = sandbox === undefined ? ['provider', 'list'] : ['sandbox', 'provider', 'list', sandbox];
    return (await this.allPages<{ name: string }>('providers', ...list)).map(({ name }) => name);
  }

  /** All lines that the gateway still holds. */
  async logs(name: string): Promise<string[]> {
    const { stdout } = await this.run(['logs', name, '-n', String(LOG_BUFFER_LINES)]);
    return stdout.split('\n').filter(Boolean);
  }

  /** The text of those lines and then of new ones, in pieces, until `signal` aborts or the stream ends. */
  async *streamLog(name: string, signal: AbortSignal): AsyncGenerator<string> {
    const args = ['logs', name, '-n', String(LOG_BUFFER_LINES), '--tail'];
    // Detached, it is spared a Ctrl-C, after which the last lines are still to come.
    const child = this.start(args, { signal, detached: true });
    const ended = outputOf(child, ['stderr']);
    try {
      yield* (child.stdout as Readable).setEncoding('utf8');
      const output = await ended;
      if (!signal.aborted && output.exitCode !== 0)
        throw new ProgramFailure(['openshell', ...args], output, this.secrets);
    } finally {
      child.kill();
    }
  }
}
