import { isAbsolute } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../base/errors.js';
import { realPath } from '../../base/host/paths.js';
import { hostPath } from '../../base/host/programs.js';
import { serve } from '../../mcp/launch.js';
import { pinsFile, readPins } from '../../mcp/pins/pins.js';
import { reviewPins } from '../../mcp/pins/review.js';
import { prepare } from '../../mcp/prepare.js';
import { XDG_VARIABLES, absolute } from '../../mcp/request/grants.js';
import { withExamples } from '../help.js';
import { printError, ui } from '../terminal.js';
import { type RunFlags, requestOf, runCommand } from './run-options.js';

/** A desktop client starts us in any folder, and without the variables of the user's shell. */
function settle({ cwd, path = [], xdg = [] }: RunFlags): void {
  process.env.PATH = [...path, ...hostPath()].join(':');
  for (const setting of xdg) {
    const [, name = '', folder = ''] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
    if (!XDG_VARIABLES.includes(name) || !isAbsolute(folder))
      throw new UsageError(`--xdg takes one of ${XDG_VARIABLES.join(', ')}, then = and an absolute path.`);
    process.env[name] = folder;
  }
  if (cwd === undefined) return;
  if (!realPath(`${absolute(cwd)}/.`)) throw new UsageError(`--cwd: "${cwd}" is not a folder.`);
  process.chdir(absolute(cwd));
}

async function run(target: string, args: string[], flags: RunFlags): Promise<void> {
  settle(flags);
  const prepared = await prepare(requestOf(target, args, flags), ui);
  if (flags.prepare) {
    const pins = readPins(pinsFile(prepared.identity));
    if (pins?.pending.length && (prepared.terms.pinTools || flags.yes)) await reviewPins(pins, ui, flags.yes);
    return ui.step(
      `${prepared.request.manifest.name} is ready: with these grants it starts without a question.`,
    );
  }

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
    runCommand(),
    'b2c mcp run npm:@modelcontextprotocol/server-filesystem --read ./src -- ./src',
    'b2c mcp run npm:@modelcontextprotocol/server-github --secret GITHUB_PERSONAL_ACCESS_TOKEN@api.github.com',
    'b2c mcp run pypi:mcp-server-git --delete . --prepare',
    'b2c mcp run filesystem.json --read ./src --guard filesystem.guard.json -- ./src',
  ).action(run);
}
