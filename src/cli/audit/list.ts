import { Command } from 'commander';
import { type SyncFlags, chooseLog } from '../../agent/chosen-log.js';
import type { AuditEntry } from '../../audit/entry.js';
import { weightOf } from '../../audit/flood.js';
import { jsonLines, table } from '../../audit/read/formats.js';
import { type Filter, findEntries } from '../../audit/read/query.js';
import type { LogFiles } from '../../audit/store/files.js';
import { EXIT, UsageError } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { withLogChoice, withSyncFirst } from './choice.js';
import { withFilters } from './filter.js';
import { output } from './output.js';
import { withExamples } from '../help.js';
import { ui } from '../terminal.js';

interface Flags extends SyncFlags, Filter {
  maxDenials?: number;
  json?: boolean;
}

function parseLimit(text: string): number {
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new UsageError(
    `--max-denials: "${text}" is not a number of denials.`,
    'Give 0 or a larger whole number.',
  );
}

async function list(log: LogFiles, flags: Flags): Promise<void> {
  const { maxDenials = Infinity, outcome } = flags;
  let matches = 0;
  let denials = 0;
  const afterGaps: number[] = [];
  function* counted(): Generator<AuditEntry[]> {
    for (const block of findEntries(log, flags, ui)) {
      matches += block.length;
      for (const entry of block) if (outcome || entry.outcome === 'denied') denials += weightOf(entry);
      for (const { seq, params_json } of block)
        if (params_json.startsWith('{"gap_since_ms"')) afterGaps.push(seq);
      if (denials > maxDenials) process.exitCode = EXIT.verdict;
      yield block;
    }
  }
  await output((flags.json ? jsonLines : table)(counted()));
  if (afterGaps.length > 0)
    ui.warn(`OpenShell had forgotten lines before entry ${afterGaps.join(', ')}. How many cannot be known.`);
  if (matches === 0 && !flags.json) ui.step(`No entry of ${log.name} matches.`);
  if (denials > maxDenials) {
    const found = outcome?.some((one) => one !== 'denied')
      ? count(denials, 'match', 'matches')
      : count(denials, 'denial');
    ui.warn(`${found}, which is more than the limit of ${maxDenials}.`);
  }
}

export function command(): Command {
  const base = new Command('list').description('List entries of the audit log, as a table or JSON Lines');
  return withExamples(
    withSyncFirst(withFilters(withLogChoice(base)))
      .option('--max-denials <n>', 'exit with 3 if more denials than this match', parseLimit)
      .option('--json', 'print one entry per line'),
    'b2c audit list --since 1d',
    "b2c audit list --outcome denied --action 'DELETE *' --json",
    'b2c audit list --since 1h --outcome denied --max-denials 10',
  ).action(async (flags: Flags) => list(await chooseLog(flags, ui), flags));
}
