import { type Command, Option } from 'commander';
import { UsageError } from '../../base/errors.js';
import { SAFETY_LEVELS, parseSafetyLevel } from '../../base/levels.js';
import { collect, collectAddresses } from './repeatable.js';
import type { Choices } from '../../sandbox/model.js';

export type InstanceFlags = Omit<Choices, 'agent'>;

/** The official CLI's flags for single settings. Help leaves them to docs/configuration.md, to stay short. */
const SETTING_FLAGS = [
  '--working-directory <folder>',
  '--dotenv-file <file>',
  '--credentials-file <file>',
  '--webdav-server <host>',
  '-v, --code-version <version>',
  '-u, --username <name>',
  '--client-id <id>',
  '--account-manager-host <host>',
  '--short-code <code>',
  '--tenant-id <id>',
  '--tenant <id>',
  '--site-id <id>',
  '--sandbox-api-host <host>',
  '--cip-host <host>',
  '--project <slug>',
  '--environment <slug>',
  '--cloud-origin <url>',
  '--certificate <file>',
  '--jwt-cert <file>',
  '--jwt-key <file>',
];

/** Known only to be refused: the error for an unknown flag would repeat `--password=…`. */
const SECRET_FLAGS = {
  '--client-secret': 'SFCC_CLIENT_SECRET',
  '-p, --password': 'SFCC_PASSWORD',
  '--api-key': 'MRT_API_KEY',
  '--slas-client-secret': 'SFCC_SLAS_CLIENT_SECRET',
  '--passphrase': 'SFCC_CERTIFICATE_PASSPHRASE',
  '--jwt-passphrase': 'SFCC_JWT_PASSPHRASE',
};

function refused(flags: string, variable: string): Option {
  return new Option(`${flags} <secret>`).hideHelp().argParser(() => {
    throw new UsageError(
      `${flags}: a secret is not taken as a flag, because other programs and your shell's history would see it.`,
      `Set ${variable} in the environment or in .env, or put the secret in dw.json.`,
    );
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
    .option(
      '--allow-host <host[:port]>',
      'also allow this host, with no credential (repeatable)',
      collectAddresses('--allow-host'),
    );
  for (const flags of SETTING_FLAGS) command.addOption(new Option(flags).hideHelp());
  command.addOption(new Option('--auth-scope <scope>').hideHelp().argParser(collect));
  for (const [flags, variable] of Object.entries(SECRET_FLAGS)) command.addOption(refused(flags, variable));
  return command;
}
