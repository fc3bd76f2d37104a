import type { Command } from 'commander';
import type { LogFlags } from '../../agent/chosen-log.js';
import { withLogChoice } from '../audit/choice.js';

export interface ChangeFlags extends LogFlags {
  run?: string;
  json?: boolean;
}

/** The flags that pick a journal and one of its runs. `otherwise` says what is meant without --run. */
export function withRunChoice(command: Command, otherwise: string): Command {
  command.option('--run <id>', `one run, or "last" for the latest that wrote (default: ${otherwise})`);
  return withLogChoice(command, "the sandbox (default: this project's)");
}

/** Without ids or --run, a command is about the last run. */
export function choiceOf(ids: string[], { run }: ChangeFlags): { ids: string[]; run?: string } {
  return { ids, run: run ?? (ids.length > 0 ? undefined : 'last') };
}

export function noChanges(journal: string): string {
  return `The journal of ${journal} has no changes. What an OpenShell sandbox writes without the broker is not in it.`;
}
