// What `mcp wrap` and `mcp unwrap` share.
import type { Command } from 'commander';
import { UsageError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { printable, shellCommand } from '../../base/text.js';
import type { ClientFile, Entry } from '../../mcp/wrap/client-file.js';
import { collect } from '../options/repeatable.js';
import { heading, paint } from '../terminal.js';

export interface FileFlags {
  server?: string[];
  dryRun?: boolean;
  yes?: boolean;
}

export function withFileOptions(command: Command): Command {
  return command
    .argument('<file>', 'such as .mcp.json, .vscode/mcp.json, .cursor/mcp.json or claude_desktop_config.json')
    .option('--server <name>', 'only this entry (repeatable)', collect)
    .option('--dry-run', 'show the change, and do not make it')
    .option('-y, --yes', 'agree without being asked');
}

export function chosenEntries({ entries }: ClientFile, { server }: FileFlags): Entry[] {
  const names = [...new Set(entries.map(({ name }) => name))];
  const unknown = server?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`The file has no server "${unknown}".`, didYouMean(unknown, names));
  return entries.filter(({ name }) => !server || server.includes(name));
}

export function titleOf({ name, list }: Entry): string {
  return heading(list[0] === 'projects' ? `${name} (in ${list[1]})` : name);
}

/** The server's own arguments are left out: they do not change, and may hold a secret. */
export function changeLines({ before, after }: { before: string[]; after: string[] }): string[] {
  const line = (words: string[]): string => `${printable(shellCommand(words))} …`;
  return [paint.red(`  - ${line(before)}`), paint.green(`  + ${line(after)}`)];
}
