// The flags that narrow a question to some entries. Their values arrive as a `Filter`.
import type { Command } from 'commander';
import { OUTCOMES, type Outcome } from '../../audit/entry.js';
import type { Filter } from '../../audit/read/query.js';
import { parseTime } from '../../audit/time.js';
import { UsageError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { collect } from '../options/repeatable.js';
import { ui } from '../terminal.js';

function parseOutcome(text: string): Outcome {
  const word = text.trim().toLowerCase();
  const outcome = word === 'allowed' ? 'success' : OUTCOMES.find((known) => known === word);
  if (outcome) return outcome;
  throw new UsageError(`--outcome: "${text}" is not an outcome.`, didYouMean(word, OUTCOMES));
}

export function withFilters(command: Command, { outcome = true } = {}): Command {
  command
    .option('--since <time>', 'from an age (12h, 7d), a date or a time, in UTC', (text) =>
      parseTime(text, '--since'),
    )
    .option('--until <time>', 'up to and including this time', (text) => parseTime(text, '--until'))
    .option('--actor <name>', 'by this actor; * stands for any characters (repeatable)', collect)
    .option('--action <glob>', "with this action, such as 'DELETE *' (repeatable)", collect)
    .option('--run <id>', 'of this run, or of the last one that wrote: last', (text) =>
      text.trim().toLowerCase(),
    )
    .hook('preAction', () => {
      const { since = 0, until = Infinity, action = [] } = command.opts<Filter>();
      if (since > until) throw new UsageError('--since is later than --until, so no entry can match.');
      // An alert that can never match would stay silent for good.
      for (const pattern of action.filter((each) => /\?|\{.*,.*\}|^(get|put|post|patch|delete) /.test(each)))
        ui.warn(`--action "${pattern}": only * is special, and case matters. Repeat the flag for several.`);
    });
  if (!outcome) return command;
  return command.option(
    '--outcome <outcome>',
    `${OUTCOMES.join(', ')} (repeatable)`,
    (text, earlier: Outcome[] = []) => [...earlier, ...text.split(',').map(parseOutcome)],
  );
}
