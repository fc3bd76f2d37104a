// The flags that pick a log, and sync it first.
import type { Command } from 'commander';
import { withGateway } from '../options/gateway.js';
import { withInstanceOptions } from '../options/instance.js';

export function withLogChoice(
  command: Command,
  about = "the log: a sandbox's name, or mcp-<server> (default: this project's)",
): Command {
  command.option('--name <name>', about);
  const own = command.options.length;
  // The instance serves only to find the name, so help shows no more than the flag that picks it.
  for (const option of withInstanceOptions(command).options.slice(own))
    option.hideHelp(option.long !== '--instance');
  return command;
}

export function withSyncFirst(command: Command): Command {
  return withGateway(command).option('--no-sync', 'do not ask OpenShell for new events first');
}
