import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { EXIT, UsageError, asFailure, codeOf } from '../base/errors.js';
import { TOPICS } from './commands.js';
import { EXAMPLES, OTHER_COMMANDS, withExamples } from './help.js';
import { SHARED_TOPIC, route } from './route.js';
import { printError, printJson } from './terminal.js';
import { turnOnDebug } from '../base/debug.js';

/** `report` prints them. */
const QUIET_ERRORS = { outputError: (): void => {} };

const OURS = Object.entries(TOPICS).flatMap(([topic, { commands }]) =>
  Object.keys(commands).map((command) => `${topic} ${command}`),
);

function withDebug(command: Command): Command {
  return command
    .option('--debug', 'print each program that is run and each decision, without secrets, on stderr')
    .on('option:debug', turnOnDebug);
}

/** Builds only as much of the command tree as these words need. */
async function program([topicName, commandName]: string[]): Promise<Command> {
  const root = new Command('b2c').description(manifest.description).version(manifest.version).exitOverride();
  // What follows a topic is the command's, even `--version`.
  withDebug(root).enablePositionalOptions().configureOutput(QUIET_ERRORS);
  withExamples(root, ...Object.values(EXAMPLES).flatMap((examples) => examples.slice(0, 1)));
  root.addHelpText('after', `\n${OTHER_COMMANDS}`);
  for (const [name, { summary, commands }] of Object.entries(TOPICS)) {
    const topic = withExamples(root.command(name).description(summary), ...(EXAMPLES[name] ?? []));
    if (name !== topicName) continue;
    if (name === SHARED_TOPIC) topic.addHelpText('after', `\n${OTHER_COMMANDS}`);
    const all = Object.entries(commands);
    const named = all.filter(([key]) => key === commandName);
    for (const [, load] of named.length > 0 ? named : all) {
      const command = (await load()).command().exitOverride();
      topic.addCommand(withDebug(command).configureOutput(QUIET_ERRORS));
    }
  }
  return root;
}

async function run(args: string[]): Promise<void> {
  const startsWithDebug = args[0] === '--debug';
  if (startsWithDebug) turnOnDebug();
  const words = startsWithDebug ? args.slice(1) : args;
  const target = route(words, OURS);
  if (target.to === 'official') return (await import('./hand-over.js')).handOver(words, target);
  if (target.to === 'nobody') {
    const siblings = OURS.filter((name) => name.split(' ')[0] === target.typed.split(' ')[0]);
    const hint = target.guess ? `Did you mean b2c ${target.guess}?` : `Use one of: ${siblings.join(', ')}.`;
    throw new UsageError(`"${target.typed}" is not a command.`, hint);
  }
  await (await program(target.args)).parseAsync(target.args, { from: 'user' });
}

/** Commander's complaint in the form of our own. An unknown `--flag=value` is named without its value. */
function usageError({ message }: CommanderError): UsageError {
  const [fault = '', guess] = message.replace(/^(error: unknown option '[^=\n]*)=.*'/s, "$1'").split('\n(');
  const sentence = fault
    .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
    .replace(/\.?$/, '.');
  return new UsageError(sentence, guess?.replace(/\)$/, '') ?? 'Add --help for the flags and examples.');
}

function report(error: unknown, args: string[]): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.ok;
    return error.code === 'commander.help' ? EXIT.usage : report(usageError(error), args);
  }
  const { message, hint, exitCode } = asFailure(error);
  printError(message, hint);
  const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (ownArgs.includes('--json')) printJson({ error: { message, hint, exitCode } });
  return exitCode;
}

export async function main(): Promise<void> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : EXIT.failed));
  const args = process.argv.slice(2);
  process.on('uncaughtException', (error) => process.exit(report(error, args)));
  try {
    await run(args);
  } catch (error) {
    process.exitCode = report(error, args);
  }
}
