import { Command, Option } from 'commander';
import { CODING_AGENTS } from '../../catalog/agents/built-in.js';
import { loadInstance } from '../../config/load.js';
import { UsageError } from '../../base/errors.js';
import { type SetupChoices, type TextOption, parseTextOption } from '../../openshell/wanted/options.js';
import { setUp } from '../../openshell/setup/setup.js';
import { withExamples } from '../help.js';
import { type InstanceFlags, withInstanceOptions } from '../options/instance.js';
import { collectAddresses } from '../options/repeatable.js';
import { printFleet, printSetup } from './output.js';
import { ui } from '../terminal.js';

type Flags = InstanceFlags & SetupChoices & { json?: boolean };

const textOf = (option: TextOption, flag: string) => (text: string) => parseTextOption(option, text, flag);

function folderOf(text: string): string {
  if (text.trim() === '') throw new UsageError('--save needs a folder.');
  return text;
}

async function run(flags: Flags): Promise<void> {
  if (!flags.allInstances) return printSetup(await setUp(loadInstance(flags), flags, ui), flags);
  const { setUpAll } = await import('../../openshell/setup/fleet.js');
  printFleet(await setUpAll(flags, ui), flags);
}

export function command(): Command {
  const setup = withInstanceOptions(new Command('openshell'))
    .summary('Generate .openshell/<name>/ and create the sandbox')
    .description(
      'Create an OpenShell sandbox with the secrets on the gateway, only B2C Commerce reachable, and the safety level ' +
        'enforced from outside. Run it again to apply changes. Options are remembered for each sandbox.',
    )
    .option(
      '--remove-host <host[:port]>',
      'take back an --allow-host (repeatable)',
      collectAddresses('--remove-host'),
    )
    .option('--name <name>', "the sandbox's name (default: b2c-<instance>)")
    .option(
      '--agent <name>',
      `install ${CODING_AGENTS.map(({ name }) => name).join(', ')} or one of guardrails.yaml, with its key on the gateway and its model in reach`,
      (text) => text.trim().toLowerCase(),
    )
    .option('--no-agent', 'take back --agent')
    .option('--mcp', 'add the B2C DX MCP server to the image, and register it with the agent')
    .option('--no-mcp', 'take back --mcp')
    .option(
      '--cli-version <version>',
      'pin the B2C CLI in the image; "latest" takes it back',
      textOf('cliVersion', '--cli-version'),
    )
    .option('--image <image>', 'use this image, and build nothing', textOf('image', '--image'))
    .option('--no-image', 'take back --image')
    .option(
      '--gateway <name>',
      "the OpenShell gateway (default: OpenShell's active one)",
      textOf('gateway', '--gateway'),
    )
    .option('--no-gateway', 'take back --gateway')
    .option(
      '--workspace <name>',
      "the gateway's workspace, in which you must be an admin (default: OpenShell's)",
      textOf('workspace', '--workspace'),
    )
    .option('--no-workspace', 'take back --workspace')
    .option(
      '--push <repository>',
      'push the image there, for a gateway on another machine',
      textOf('push', '--push'),
    )
    .option('--no-push', 'take back --push')
    .option(
      '--broker',
      'reach B2C only through a proxy on this machine, which `agent run --backend openshell` starts',
    )
    .option('--no-broker', 'take back --broker')
    .option('--ocsf', "turn on OpenShell's own OCSF JSON export")
    .option('--no-ocsf', 'take back --ocsf')
    .addOption(
      new Option('--all-instances', 'set up every instance that has a safety level').conflicts([
        'instance',
        'name',
        'server',
      ]),
    )
    .option('--dry-run', 'write the files and print the commands; needs neither Docker nor OpenShell')
    .option('--force', 'regenerate an edited policy.yaml, and keep it as a backup')
    .option('--recreate', 'store the secrets and rebuild the sandbox; the files inside go with it')
    .option(
      '--upload',
      'copy the project to /sandbox/project as a git repository, without secrets and ignored files',
    )
    .option('--save <folder>', "first download the sandbox's files, to a new folder in this one", folderOf)
    .option('--no-save', 'do not offer to save before --recreate')
    .option('-y, --yes', 'agree to changes that no flag asks for, and to an upload over earlier work')
    .option('--verbose', 'list every changed rule of the policy, with an example request')
    .option('--json', 'print the result as JSON')
    .action(run);
  return withExamples(
    setup,
    'b2c setup openshell --safety-level READ_ONLY --dry-run',
    'b2c setup openshell --instance dev --safety-level NO_DELETE --mcp --allow-host api.example.com',
    'b2c setup openshell --safety-level NO_DELETE --agent claude --mcp --upload',
    'b2c setup openshell --recreate --save ../saved',
    'b2c setup openshell --all-instances --gateway team --push registry.example.com/team/b2c-openshell',
  );
}
