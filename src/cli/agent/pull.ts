import { Command } from 'commander';
import { EXIT } from '../../base/errors.js';
import { count, printable } from '../../base/text.js';
import { HOLDS, OVERRULABLE } from '../../openshell/work/hold-back.js';
import { patchOf } from '../../openshell/work/patch.js';
import { type PlannedChange, type Pull, type PullChoices, pullWork } from '../../openshell/work/pull.js';
import { withExamples } from '../help.js';
import { withInstanceOptions } from '../options/instance.js';
import { collect } from '../options/repeatable.js';
import { paint, print, printJson, ui } from '../terminal.js';

type Flags = PullChoices & { json?: boolean };

function verbOf({ uploaded, inside }: PlannedChange): string {
  return inside.kind === 'deleted' ? 'deleted' : uploaded.kind === 'deleted' ? 'added' : 'changed';
}

/** A tab and the CR of a line's end are ordinary in code. Any other control character is shown as an escape. */
function shownLine(line: string): string {
  const safe = line.replace(/[^\t\r]+|\r(?!$)/g, printable);
  if (/^(diff |--- |\+\+\+ )/.test(line)) return paint.bold(safe);
  const colour = { '+': paint.green, '-': paint.red, '@': paint.cyan }[line.charAt(0)];
  return colour ? colour(safe) : safe;
}

function review({ name, changes }: Pull, { json }: Flags): void {
  if (changes.length === 0) return ui.step(`${name} has no work that the project lacks.`);
  for (const lines of json ? [] : changes.map(patchOf))
    if (lines.length > 0) print(lines.map(shownLine).join('\n'));
  const conflicts = changes.flatMap(({ path, conflict }) => (conflict ? `${path}: ${conflict}` : []));
  if (conflicts.length > 0) ui.show('Conflicts:', conflicts);
  const held = changes.flatMap(({ path, heldBack }) => (heldBack ? `${path} ${HOLDS[heldBack]}` : []));
  if (held.length > 0) ui.show('Held back:', held);
  if (changes.some(({ heldBack }) => heldBack && OVERRULABLE.includes(heldBack)))
    ui.step('To apply a file of settings once you have read its change, add --include PATH.');
}

async function run(flags: Flags): Promise<void> {
  const { name, changes, applied } = await pullWork(flags, ui, (pull) => review(pull, flags));
  const conflicts = changes.filter(({ conflict }) => conflict).length;
  const held = changes.filter(({ heldBack }) => heldBack).length;
  if (!flags.dryRun && conflicts + held > 0) process.exitCode = EXIT.verdict;
  if (applied)
    ui.step(
      `Applied ${count(changes.length - held, 'change')}, with ${count(conflicts, 'conflict')}; ${held} held back.`,
    );
  if (!flags.json) return;
  const files = changes.map((change) => {
    const { path, heldBack, conflict } = change;
    return { path, change: verbOf(change), heldBack, conflict, diff: patchOf(change).join('\n') };
  });
  printJson({ name, applied, files });
}

export function command(): Command {
  const pull = new Command('pull')
    .summary('Show the work in an OpenShell sandbox as a diff, and apply it to the project')
    .description(
      'Show how /sandbox/project differs from what was uploaded, ask, and merge that into the project. What could ' +
        'run on this machine unasked, or send a secret elsewhere, is held back. Exits with 3 after a conflict or ' +
        'if something was held back.',
    )
    .option('--name <name>', "the sandbox (default: the instance's)");
  return withExamples(
    withInstanceOptions(pull)
      .option('--dry-run', 'only show the diff')
      .option(
        '--include <path>',
        'apply this held-back file or folder of the project too (repeatable)',
        collect,
      )
      .option('-y, --yes', 'do not ask')
      .option('--json', 'print the result as JSON')
      .action(run),
    'b2c agent pull --dry-run',
    'b2c agent pull',
    'b2c agent pull --include package.json',
  );
}
