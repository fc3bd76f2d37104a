// The arguments of `mcp run`, which `mcp wrap` reads too.
import { Command, Option } from 'commander';
import { resolveGrants } from '../../mcp/request/grants.js';
import { RUNTIMES, type ServerRequest } from '../../mcp/request/request.js';
import { type TargetOptions, resolveTarget } from '../../mcp/request/target.js';
import { collect } from '../options/repeatable.js';

export interface RunFlags extends TargetOptions, Omit<ServerRequest, 'manifest' | 'args' | 'grants'> {
  prepare?: boolean;
  cwd?: string;
  path?: string[];
  xdg?: string[];
}

export function withGrantOptions(command: Command): Command {
  return command
    .option('--read <dir>', 'a folder or file that it may read (repeatable, like all grants)', collect)
    .option('--write <dir>', 'a folder in which it may read, create and change files', collect)
    .option('--delete <dir>', 'a folder in which it may also delete and rename', collect)
    .option('--env <name>', 'a variable of this environment to pass on', collect)
    .option(
      '--secret <name@host>',
      'a variable to pass as a placeholder that works on that host alone',
      collect,
    )
    .option('--allow-host <host:port>', 'a host that it may connect to', collect)
    .option('--install-host <host:port>', 'a host that its install may reach besides the registry', collect);
}

export function runCommand(): Command {
  return withGrantOptions(new Command('run'))
    .description('Run an MCP server confined, as a stdio MCP server. It gets only what you grant here.')
    .usage('<server> [options] [-- args...]')
    .argument(
      '<server>',
      'npm:PACKAGE[@VERSION], pypi:PACKAGE[==VERSION], command:PROGRAM or a manifest file',
    )
    .argument('[args...]', 'arguments for the server')
    .option('--guard <file>', 'which tools may be called, and how: a JSON file')
    .option('--pin-tools', 'withhold a new or changed tool until you agree (default without a manifest)')
    .option('--no-pin-tools', 'only warn of such a tool')
    .option('--hide-secret-files', 'hide dw.json, .env, keys and the like (default without a manifest)')
    .option('--no-hide-secret-files', 'show them')
    .option('--name <name>', 'without a manifest: what its log, home and consent are called')
    .option('--bin <name>', "without a manifest: which of the package's commands to start")
    .option('--cwd <dir>', 'the folder at which relative paths start')
    .option('--path <dir>', 'a folder to put in front of PATH, for a client that has a bare one', collect)
    .option(
      '--xdg <name=dir>',
      'set XDG_STATE_HOME, XDG_CACHE_HOME or XDG_DATA_HOME, for a client that does not',
      collect,
    )
    .addOption(new Option('--runtime <name>', 'where it runs').choices(RUNTIMES).default('embedded'))
    .option('--image <name>', 'with --runtime docker, your own extension of the image')
    .option('--prepare', 'get consent and install, but do not start the server')
    .option('-y, --yes', 'consent without being asked');
}

export function requestOf(
  target: string,
  args: readonly string[],
  flags: RunFlags,
  grants = resolveGrants(flags),
): ServerRequest {
  const { guard, runtime, image, yes, pinTools, hideSecretFiles, xdg } = flags;
  const server = resolveTarget(target, args, flags);
  return { ...server, grants, guard, runtime, image, yes, pinTools, hideSecretFiles, xdg };
}
