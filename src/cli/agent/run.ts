import { Command, Option } from 'commander';
import { CODING_AGENTS } from '../../catalog/agents/built-in.js';
import { UsageError } from '../../base/errors.js';
import { CONFIRM_SECONDS } from '../../proxy/approvals.js';
import type { StartChoices } from '../../sandbox/backend.js';
import type { BackendName } from '../../sandbox/model.js';
import { withExamples } from '../help.js';
import { withInstanceOptions } from '../options/instance.js';
import { collect } from '../options/repeatable.js';
import { ui } from '../terminal.js';

type Flags = StartChoices & { backend?: BackendName };

const MAX_SECONDS = 86_400;

function seconds(flag: string): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value > 0 && value <= MAX_SECONDS) return value;
    throw new UsageError(`${flag}: "${text}" is not a number of seconds above 0 and up to ${MAX_SECONDS}.`);
  };
}

function collectPorts(text: string, earlier: number[] = []): number[] {
  const port = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  if (port >= 1 && port <= 65_535) return [...earlier, port];
  throw new UsageError(
    `--publish: "${text}" is not a port.`,
    'Give one number from 1 to 65535, such as 3000.',
  );
}

/** While the command runs, the terminal may be raw, and then a line's end does not return to the margin. */
function warn(message: string): void {
  ui.warn(message);
  if (process.stderr.isTTY) process.stderr.write('\r');
}

export function command(): Command {
  const run = new Command('run')
    .description(
      'Run a command with no secrets, only B2C in reach, and the safety level enforced from outside',
    )
    .usage('[options] -- <command> [args...]')
    .argument('[command...]', 'the command and its arguments (default with --agent: that agent)')
    .passThroughOptions();
  withInstanceOptions(run)
    .addOption(
      new Option('--backend <name>', 'the embedded sandbox, or the one that "b2c setup openshell" made')
        .choices(['embedded', 'openshell'])
        .default('embedded'),
    )
    .option(
      '--agent <name>',
      `${CODING_AGENTS.map(({ name }) => name).join(', ')} or one of guardrails.yaml: open its model to it, with a placeholder for its key`,
      (text) => text.trim().toLowerCase(),
    )
    .option('--mcp', 'register the B2C DX MCP server with that agent')
    .option(
      '--name <name>',
      "the sandbox's name, which picks its home and audit log (default: from the instance)",
    )
    .option('--env <name>', 'pass this variable of yours to the command (repeatable)', collect)
    .option('--read <path>', 'also show this folder or file, read-only (repeatable)', collect)
    .option(
      '--publish <port>',
      "open this port of the command on your machine's loopback (repeatable)",
      collectPorts,
    )
    .option('--no-undo', 'list the writes, but do not keep what they replace')
    .option('-y, --yes', "agree to what the project's files have changed since the last run")
    .option(
      '--confirm-timeout <seconds>',
      `how long a request waits for "b2c agent approve" (default: ${CONFIRM_SECONDS})`,
      seconds('--confirm-timeout'),
    )
    .option(
      '--upstream-timeout <seconds>',
      'how long a server may stay silent (default: 60 for reads, else 300)',
      seconds('--upstream-timeout'),
    )
    .action(async (words: string[], flags: Flags) => {
      const { runCommand } = await import('../../agent/run.js');
      process.exitCode = await runCommand(words, flags, { ...ui, warn });
    });
  return withExamples(
    run,
    'b2c agent run --safety-level READ_ONLY -- b2c code list',
    'b2c agent run --safety-level NO_DELETE --allow-host api.example.com --env CI -- npm run deploy',
    'b2c agent run --instance staging -- bash',
    'b2c agent run --publish 3000 -- npm start',
    'b2c agent run --safety-level NO_DELETE --agent claude --mcp',
    'b2c agent run --backend openshell -- b2c code deploy',
  );
}
