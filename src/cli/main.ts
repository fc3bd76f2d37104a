import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { EXIT, Failure, codeOf, messageOf } from '../errors.js';
import { TOPICS } from './commands.js';
import { printError, printJson } from './terminal.js';

/** Builds only as much of the command tree as these words need. */
async function program([topicName, commandName]: string[]): Promise<Command> {
  const root = new Command('b2c').description(manifest.description).version(manifest.version).exitOverride();
  for (const [name, { summary, commands }] of Object.entries(TOPICS)) {
    const topic = root.command(name).description(summary);
    if (name !== topicName && !(topicName === 'help' && name === commandName)) continue;
    const all = Object.entries(commands);
    const named = all.filter(([key]) => key === commandName);
    for (const [, load] of named.length > 0 ? named : all)
      topic.addCommand((await load()).command().exitOverride());
  }
  return root;
}

function report(error: unknown, args: string[]): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const { message, hint, exitCode } = error instanceof Failure ? error : new Failure(messageOf(error));
  printError(message, hint);
  const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (ownArgs.includes('--json')) printJson({ error: { message, hint, exitCode } });
  return exitCode;
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : EXIT.failed));

const args = process.argv.slice(2);
try {
  await (await program(args)).parseAsync(args, { from: 'user' });
} catch (error) {
  process.exitCode = report(error, args);
}
