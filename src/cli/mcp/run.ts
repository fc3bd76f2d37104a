import { Command, Option } from 'commander';
import { type GrantFlags, resolveGrants } from '../../mcp/request/grants.js';
import { prepare, serve } from '../../mcp/launch.js';
import { MCPManifest } from '../../mcp/request/manifest.js';
import { RUNTIMES, type ServerRequest } from '../../mcp/request/request.js';
import { withExamples } from '../help.js';
import { collect } from '../options/repeatable.js';
import { printError, ui } from '../terminal.js';

interface Flags extends GrantFlags, Pick<ServerRequest, 'guard' | 'runtime' | 'image' | 'yes'> {
  prepare?: boolean;
}

async function run(file: string, args: string[], flags: Flags): Promise<void> {
  const { guard, runtime, image, yes } = flags;
  const manifest = MCPManifest.fromFile(file);
  const prepared = await prepare(
    { manifest, args, grants: resolveGrants(flags), guard, runtime, image, yes },
    ui,
  );
  if (flags.prepare)
    return ui.step(`${manifest.name} is ready: with these grants it starts without a question.`);

  const session = await serve(prepared, { input: process.stdin, output: process.stdout }, ui);
  // A client that has gone must not end us before the calls under way are audited.
  process.stdout.removeAllListeners('error').on('error', () => session.stop('SIGTERM'));
  process.stderr.on('error', () => undefined);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => session.stop(signal));
  const { exitCode, problem } = await session.ended;
  if (problem) printError(problem);
  process.exitCode = exitCode;
}

export function command(): Command {
  return withExamples(
    new Command('run')
      .description('Run an MCP server confined, as a stdio MCP server. It gets only what you grant here.')
      .usage('<manifest> [options] [-- args...]')
      .argument('<manifest>', "the server's manifest, a JSON file")
      .argument('[args...]', 'arguments for the server')
      .option('--read <dir>', 'a folder or file that it may read (repeatable, like all grants)', collect)
      .option('--write <dir>', 'a folder in which it may read, create and change files', collect)
      .option('--delete <dir>', 'a folder in which it may also delete and rename', collect)
      .option('--env <name>', 'a variable of this environment to pass on', collect)
      .option('--allow-host <host:port>', 'a host that it may connect to', collect)
      .option('--install-host <host:port>', 'a host that its install may reach besides the registry', collect)
      .option('--guard <file>', 'which tools may be called, and how: a JSON file')
      .addOption(new Option('--runtime <name>', 'where it runs').choices(RUNTIMES).default('embedded'))
      .option('--image <name>', 'with --runtime docker, your own extension of the image')
      .option('--prepare', 'get consent and install, but do not start the server')
      .option('-y, --yes', 'consent without being asked'),
    'b2c mcp run filesystem.json --read ./src --prepare',
    'b2c mcp run filesystem.json --read ./src --guard filesystem.guard.json -- ./src',
    'b2c mcp run git.json --read . -- --repository .',
  ).action(run);
}
