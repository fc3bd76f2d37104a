import { Command } from 'commander';
import { EXIT, UsageError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { allPins } from '../../mcp/pins/pins.js';
import { reviewPins, showPending } from '../../mcp/pins/review.js';
import { withExamples } from '../help.js';
import { ui } from '../terminal.js';

async function tools(server: string | undefined, flags: { yes?: boolean; dryRun?: boolean }): Promise<void> {
  const all = allPins();
  const chosen = all.filter((pins) => !server || pins.server.toLowerCase() === server.trim().toLowerCase());
  if (server && chosen.length === 0) {
    const hint =
      all.length > 0
        ? didYouMean(
            server,
            all.map((pins) => pins.server),
          )
        : undefined;
    throw new UsageError(`No server named "${server}" has listed its tools yet.`, hint);
  }
  const changed = chosen.filter(({ pending }) => pending.length > 0);
  if (changed.length === 0) return ui.step('No tool is waiting for your agreement.');
  for (const pins of changed) {
    if (flags.dryRun) showPending(pins, ui);
    else await reviewPins(pins, ui, flags.yes);
  }
  if (flags.dryRun) process.exitCode = EXIT.verdict;
}

export function command(): Command {
  return withExamples(
    new Command('tools')
      .description("Review the tools that are new or have changed since a server's first use")
      .argument('[server]', 'the name of a server; by default, all')
      .option('--dry-run', 'only show the difference, and exit with 3 if there is one')
      .option('-y, --yes', 'agree without being asked'),
    'b2c mcp tools',
    'b2c mcp tools files --dry-run',
  ).action(tools);
}
