import { Command } from 'commander';
import { type LogFlags, chooseLog } from '../../agent/chosen-log.js';
import { EXPORT_FORMATS } from '../../audit/read/formats.js';
import { type Filter, findEntries } from '../../audit/read/query.js';
import { UsageError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { withLogChoice } from './choice.js';
import { withFilters } from './filter.js';
import { output } from './output.js';
import { withExamples } from '../help.js';
import { ui } from '../terminal.js';

type Format = keyof typeof EXPORT_FORMATS;

interface Flags extends LogFlags, Filter {
  format?: Format;
  output?: string;
}

function parseFormat(text: string): Format {
  const formats = Object.keys(EXPORT_FORMATS) as Format[];
  const format = formats.find((known) => known === text.trim().toLowerCase());
  if (format) return format;
  throw new UsageError(`--format: "${text}" is not a format.`, didYouMean(text, formats));
}

export function command(): Command {
  const base = new Command('export').description('Write the audit log out for a SIEM or a spreadsheet');
  return withExamples(
    withFilters(withLogChoice(base))
      .option(
        '--format <format>',
        'ocsf (JSON Lines), csv, or json (one array; the default, but for a .csv file)',
        parseFormat,
      )
      .option('-o, --output <file>', 'write to this file (default: standard output)'),
    'b2c audit export --format ocsf --since 1d',
    'b2c audit export --format csv --outcome denied --output denials.csv',
  ).action(async (flags: Flags) => {
    const log = await chooseLog(flags, ui);
    const format = flags.format ?? (/\.csv$/i.test(flags.output ?? '') ? 'csv' : 'json');
    await output(EXPORT_FORMATS[format](findEntries(log, flags, ui), log.name), flags.output);
  });
}
