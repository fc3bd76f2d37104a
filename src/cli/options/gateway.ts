import type { Command } from 'commander';
import { parseTextOption } from '../../openshell/wanted/options.js';

export function withGateway(command: Command): Command {
  return command
    .option(
      '-g, --gateway <name>',
      "the OpenShell gateway (default: the one that setup used, else OpenShell's active one)",
      (text) => parseTextOption('gateway', text, '--gateway'),
    )
    .option('--workspace <name>', 'the workspace there (default: the one that setup used)', (text) =>
      parseTextOption('workspace', text, '--workspace'),
    );
}
