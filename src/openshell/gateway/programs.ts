import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { AGENT_VARIABLES } from '../../catalog/agents/built-in.js';
import { Failure } from '../../base/errors.js';
import { redactAll, spellingsOf } from '../../base/redaction.js';
import { shellCommand } from '../../base/text.js';
import { type Output, outputOf, requireProgram, startProgram } from '../../base/host/programs.js';
import { MIB } from '../../base/host/files.js';

/** What builds and holds images. */
export type Engine = 'docker' | 'podman';
export type Program = Engine | 'openshell';

export interface Secret {
  variable: string;
  value: string;
}

export interface ToolOptions {
  /** The deadline. The default suits a question to the gateway. */
  timeoutSeconds?: number;
  /** All secrets that the caller holds. None is inherited, and none appears in an error. */
  secrets?: readonly Secret[];
  /** The variable of the one secret that this child gets. */
  reveal?: string;
  /** For its standard input, which is empty otherwise. */
  input?: string;
  /** In characters. A command in a sandbox could print without end. */
  maxOutput?: number;
  /** Gets the last line of each piece of output. */
  onLine?: (line: string) => void;
}

const INSTALL: Record<Program, string> = {
  docker: 'Install Docker (https://docs.docker.com/get-started/get-docker/), or use --image or --dry-run.',
  podman: 'The gateway runs its sandboxes with Podman. Install its command, or add --push REPOSITORY.',
  openshell: 'Install OpenShell 0.1.2 or later: https://github.com/NVIDIA/OpenShell',
};
const CONFIGURATION_VARIABLE = /^(SFCC_|MRT_|COMMERCE_API_)/;
const LINES_IN_AN_ERROR = 20;

const DOCKER_DESKTOP_FIX = [
  'On macOS, containers of Docker Desktop must be able to reach the gateway. Turn on host networking in its settings,',
  'or add this to $(brew --prefix)/var/openshell/gateway.toml:',
  '  [openshell.drivers.docker]',
  '  grpc_endpoint = "https://host.docker.internal:17670"',
  'and then run: brew services restart openshell',
].join('\n');

const ROLE_FIX =
  'Only an admin of a workspace can store secrets and set policies in it. Ask for that role, or use another --workspace.';

/** The fix for a message of OpenShell's, if we know one. */
export function knownFix(said: string): string | undefined {
  if (/workspace role 'admin' required/.test(said)) return ROLE_FIX;
  return /failed to connect to OpenShell server/i.test(said) ? DOCKER_DESKTOP_FIX : undefined;
}

/** A program ran and refused. */
export class ProgramFailure extends Failure {
  /** Its output on one line. It may hold a secret, so it is for matching only. */
  readonly said: string;

  constructor(
    argv: readonly string[],
    { exitCode, stdout, stderr }: Output,
    secrets: readonly Secret[] = [],
  ) {
    const lines = redact(stderr.trim() || stdout.trim(), secrets).split(/\r?\n/);
    const said = `${stderr} ${stdout}`.replaceAll('│', ' ').replace(/\s+/g, ' ').trim();
    const heading = `\`${brief(argv)}\` failed with exit code ${exitCode}:`;
    super([heading, ...lines.slice(-LINES_IN_AN_ERROR)].join('\n'), knownFix(said));
    this.said = said;
  }
}

/** A command without its long tail of flags. */
function brief(argv: readonly string[]): string {
  return argv.length > 8 ? `${shellCommand(argv.slice(0, 7))} …` : shellCommand(argv);
}

/** Starts a program with no colours, and of all secrets only the one that it is meant to store. */
export function startTool(
  [program, ...args]: readonly [Program, ...string[]],
  { secrets = [], reveal }: ToolOptions,
  options: SpawnOptions = {},
): ChildProcess {
  const withheld = [...AGENT_VARIABLES, ...secrets.map(({ variable }) => variable)];
  const inherited = Object.entries(process.env).filter(
    ([name]) => !CONFIGURATION_VARIABLE.test(name) && !withheld.includes(name),
  );
  const revealed = secrets.filter(({ variable }) => variable === reveal);
  const env = {
    ...Object.fromEntries(inherited),
    ...Object.fromEntries(revealed.map(({ variable, value }) => [variable, value])),
    NO_COLOR: '1',
  };
  const file = requireProgram(program, INSTALL[program]);
  return startProgram(file, args, { env, stdio: ['ignore', 'pipe', 'pipe'], ...options });
}

/** Some releases of OpenShell print colours in spite of NO_COLOR. */
function redact(text: string, secrets: readonly Secret[]): string {
  return secrets.reduce(
    (rest, { variable, value }) => redactAll(rest, spellingsOf(value), `[${variable}]`),
    stripVTControlCharacters(text),
  );
}

/** Runs a program to its end. Any exit code but 0 is a `ProgramFailure`. */
export async function runTool(
  argv: readonly [Program, ...string[]],
  options: ToolOptions = {},
): Promise<Output> {
  const { timeoutSeconds = 60, maxOutput = 64 * MIB, secrets = [], input, onLine } = options;
  const child = startTool(argv, options, { timeout: timeoutSeconds * 1000, stdio: 'pipe' });
  child.stdin?.on('error', () => undefined).end(input);
  const ended = outputOf(child);
  let printed = 0;
  const watch = (text: string): void => {
    printed += text.length;
    if (printed > maxOutput) child.kill('SIGKILL');
    const line =
      onLine &&
      redact(text, secrets)
        .trim()
        .split(/[\r\n]/)
        .at(-1);
    if (line) onLine?.(line);
  };
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', watch);
  const output = await ended;
  if (printed > maxOutput)
    throw new Failure(`\`${brief(argv)}\` printed more than the limit of ${maxOutput / MIB} MiB.`);
  if (child.killed)
    throw new Failure(`\`${brief(argv)}\` did not finish within ${timeoutSeconds} s.`, 'Run it again.');
  if (output.exitCode === null)
    throw new Failure(`\`${brief(argv)}\` was stopped (${child.signalCode}).`, 'Run it again.');
  if (output.exitCode !== 0) throw new ProgramFailure(argv, output, secrets);
  return output;
}
