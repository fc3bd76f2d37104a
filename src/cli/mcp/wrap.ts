import { Command } from 'commander';
import { UsageError, asFailure } from '../../base/errors.js';
import { count, printable } from '../../base/text.js';
import { requireConsent } from '../../base/ui.js';
import { findConsent } from '../../mcp/consent/store.js';
import { describeTerms } from '../../mcp/consent/terms.js';
import { consentAndInstall, grantConsent } from '../../mcp/prepare.js';
import {
  type GrantFlags,
  LEVELS,
  absolute,
  flagsOf,
  isLeftToClient,
  resolveGrants,
} from '../../mcp/request/grants.js';
import type { ServerRequest } from '../../mcp/request/request.js';
import { readClientFile, saveClientFile } from '../../mcp/wrap/client-file.js';
import { SELF } from '../../mcp/wrap/command-line.js';
import { addOriginals } from '../../mcp/wrap/originals.js';
import { type Step, planWrap } from '../../mcp/wrap/wrap.js';
import { withExamples } from '../help.js';
import { print, ui } from '../terminal.js';
import { type FileFlags, changeLines, chosenEntries, titleOf, withFileOptions } from './client-file.js';
import { type RunFlags, requestOf, runCommand, withGrantOptions } from './run-options.js';

type Change = Extract<Step, { kind: 'change' }>;

/** Reads a wrapped line with the parser of `mcp run`, so that the consent is the one that the client's start looks for. */
function readRun(words: readonly string[]): ServerRequest {
  const parser = runCommand()
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  const [target = '', ...args] = parser.parse(words, { from: 'user' }).args;
  const flags = parser.opts<RunFlags>();
  const home = process.cwd();
  if (flags.cwd !== undefined) process.chdir(absolute(flags.cwd));
  try {
    const known = Object.fromEntries(
      LEVELS.map((level) => [level, flags[level]?.filter((path) => !isLeftToClient(path))]),
    );
    const leftToClient = LEVELS.flatMap((flag) =>
      (flags[flag] ?? []).filter(isLeftToClient).map((value) => ({ flag, value })),
    );
    const grants = { ...resolveGrants({ ...flags, ...known }), leftToClient };
    const guard = typeof flags.guard === 'string' ? absolute(flags.guard) : undefined;
    return requestOf(target, args, { ...flags, guard }, grants);
  } finally {
    process.chdir(home);
  }
}

function linesOf(step: Step): string[] {
  if (step.kind === 'confined')
    return [
      `  It is confined already${step.problem ? `, but its grants do not work. ${printable(step.problem)}` : '.'}`,
    ];
  if (step.kind === 'unconfined')
    return [`  It cannot be confined, and stays as it is. ${printable(step.reason)}`];
  const lines = [...describeTerms(step.checked), ...step.notes.map((note) => `Note: ${note}`)];
  return [
    ...(step.edits.length > 0 ? changeLines(step) : []),
    ...lines.map((line) => `  ${printable(line)}`),
  ];
}

/** A client gives a server little time to start, and may lack the settings of your registry. */
async function installAhead({ entry, checked, installsItself }: Change): Promise<void> {
  try {
    if (!installsItself) await consentAndInstall(checked, ui);
  } catch (error) {
    const { message, hint = '' } = asFailure(error);
    ui.warn(
      `${entry.name} is not installed yet, so its first start will try again.\n${message}\n${hint}`.trim(),
    );
  }
}

async function wrap(given: string, flags: FileFlags & GrantFlags & { install: boolean }): Promise<void> {
  const grants = flagsOf(resolveGrants(flags));
  if (grants.length > 0 && !flags.server)
    throw new UsageError('Say which server a grant is for, with --server NAME.');
  const file = readClientFile(given);
  const steps = await planWrap(file, chosenEntries(file, flags), { grants, readRun });
  for (const step of steps) print(titleOf(step.entry), ...linesOf(step), '');
  const changes = steps.filter((step) => step.kind === 'change');
  if (changes.length === 0) return print('Nothing to change.');
  if (SELF[1].includes('/_npx/'))
    ui.warn("The file will name a copy of this program in npx's cache. Install it, and wrap again.");
  if (flags.dryRun) return ui.step('This was a dry run, so nothing was changed.');

  await requireConsent(ui, `Confine ${count(changes.length, 'server')} with these grants?`, flags.yes);
  addOriginals(
    file.path,
    Object.fromEntries(changes.flatMap(({ original }) => (original ? [original] : []))),
  );
  for (const { checked } of changes) if (!findConsent(checked.terms)) grantConsent(checked.terms);
  saveClientFile(
    file,
    changes.flatMap(({ edits }) => edits),
  );
  if (flags.install) await Promise.all(changes.map(installAhead));
  const left = steps.filter(({ kind }) => kind === 'unconfined').map(({ entry }) => printable(entry.name));
  print(
    `Confined ${count(changes.length, 'server')}. Restart your client.`,
    'If one lacks a folder or a host, add it with: b2c mcp wrap FILE --server NAME --read DIR --allow-host HOST',
    ...(left.length > 0 ? [`Not confined: ${left.join(', ')}.`] : []),
  );
}

export function command(): Command {
  return withExamples(
    withGrantOptions(withFileOptions(new Command('wrap')))
      .description(
        "Rewrite a client's file so that its stdio servers run confined. Grants add to those proposed.",
      )
      .option('--no-install', 'leave each install to the first start'),
    'b2c mcp wrap .mcp.json --dry-run',
    'b2c mcp wrap .vscode/mcp.json',
    'b2c mcp wrap .mcp.json --server fetch --allow-host docs.example.com',
  ).action(wrap);
}
