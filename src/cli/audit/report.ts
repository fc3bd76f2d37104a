import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { type SyncFlags, chooseLog } from '../../agent/chosen-log.js';
import { differOf } from '../../agent/undo/diffs.js';
import { openJournal } from '../../agent/undo/journal.js';
import type { Link } from '../../audit/store/chain.js';
import { type Filter, findEntries } from '../../audit/read/query.js';
import { parseKeptHead, verifyLog } from '../../audit/read/verify.js';
import { EXIT } from '../../base/errors.js';
import { renderReport } from '../../report/html.js';
import { printable } from '../../base/text.js';
import { withLogChoice, withSyncFirst } from './choice.js';
import { withFilters } from './filter.js';
import { output } from './output.js';
import { withExamples } from '../help.js';
import { print, ui } from '../terminal.js';

interface Flags extends SyncFlags, Filter {
  head?: Link;
  output: string;
}

export function command(): Command {
  const base = new Command('report').description(
    'Write one HTML page of what was allowed, changed and denied',
  );
  return withExamples(
    withSyncFirst(withFilters(withLogChoice(base)))
      .option('--head <head>', 'a head from `audit verify`, which the log must still hold', parseKeptHead)
      .option('-o, --output <file>', 'where to write the page; - is standard output', 'audit-report.html'),
    'b2c audit report',
    'b2c audit report --since 7d --output last-week.html',
  ).action(async (flags: Flags) => {
    // The rows that a report holds on to make V8 enlarge its young generation by some 45 MB, for no gain in speed.
    setFlagsFromString('--semi-space-growth-factor=1');
    const log = await chooseLog(flags, ui);
    const verification = verifyLog(log, flags.head);
    const entries = verification.kind === 'deleted' ? [] : findEntries(log, flags, ui);
    const stored = openJournal(log.name, flags);
    const journal = { ...stored, diffsOf: differOf(stored, flags) };
    await output(
      [await renderReport(entries, { name: log.name, filter: flags, verification, journal })],
      flags.output,
    );
    if (flags.output !== '-') print(printable(resolve(flags.output)));
    if (verification.ok) return;
    ui.warn(`${log.name} does not verify. ${verification.problem}`);
    process.exitCode = EXIT.verdict;
  });
}
