import { type Command, Option } from 'commander';
import { UsageError } from '../../base/errors.js';
import { SAFETY_LEVELS, parseSafetyLevel } from '../../base/levels.js';
import { kebabCase } from '../../base/text.js';
import type { Field } from '../../catalog/entry.js';
import { FIELDS } from '../../config/fields.js';
import { collect, collectAddresses } from './repeatable.js';
import { parseCustomerData } from '../../sandbox/customer-data.js';
import type { Choices } from '../../sandbox/model.js';

export type InstanceFlags = Omit<Choices, 'agent'>;

const FILE_FLAGS = ['--working-directory <folder>', '--dotenv-file <file>', '--credentials-file <file>'];

/** Known only to be refused: the error for an unknown flag would repeat `--password=…`. */
function refused(flags: string, variable: string): Option {
  return new Option(`${flags} <secret>`).argParser(() => {
    throw new UsageError(
      `${flags}: a secret is not taken as a flag, because other programs and your shell's history would see it.`,
      `Set ${variable} in the environment or in .env, or put the secret in dw.json.`,
    );
  });
}

function optionsOf({ flags = [], letter, kind, variables }: Field): Option[] {
  return flags.map((name, index) => {
    const spelling = `${letter && index === 0 ? `-${letter}, ` : ''}--${kebabCase(name)}`;
    if (kind === 'secret') return refused(spelling, variables[0]);
    const option = new Option(`${spelling} <value>`);
    return kind === 'list' ? option.argParser(collect) : option;
  });
}

/** Adds the flags of every command that needs the instance. Their values arrive as `InstanceFlags`. */
export function withInstanceOptions(command: Command): Command {
  command
    .option('-i, --instance <name>', 'the entry of dw.json to use (default: the active one)')
    .option('--config <file>', 'the dw.json to read')
    .option('--project-directory <folder>', 'the project (default: the working directory)')
    .option('-s, --server <host>', "the instance's hostname; --client-id and the like work too")
    .option('--safety-level <level>', `${SAFETY_LEVELS.join(', ')} (default: from Safety Mode)`, (text) =>
      parseSafetyLevel(text, '--safety-level'),
    )
    .option('--customer-data <mode>', 'allow, mask or block (default: as last time, else allow)', (text) =>
      parseCustomerData(text, '--customer-data'),
    )
    .option(
      '--allow-host <host[:port]>',
      'also allow this host, with no credential (repeatable)',
      collectAddresses('--allow-host'),
    );
  // Help leaves the official CLI's other flags to docs/configuration.md, to stay short.
  const others = [
    ...FILE_FLAGS.map((flags) => new Option(flags)),
    ...Object.values(FIELDS).flatMap(optionsOf),
  ];
  const added = command.options.map(({ long }) => long);
  for (const option of others) if (!added.includes(option.long)) command.addOption(option.hideHelp());
  return command;
}
