import { Command } from 'commander';
import { type SyncFlags, chooseLog } from '../../agent/chosen-log.js';
import { previewSandbox } from '../../agent/preview.js';
import { unlessThrown } from '../../base/errors.js';
import { loadGuardrails } from '../../config/guardrails/load.js';
import { loadInstance } from '../../config/load.js';
import { projectDirectoryOf } from '../../config/variables.js';
import { type Filter, findEntries } from '../../audit/read/query.js';
import { withNamedInstance } from '../../openshell/named-instance.js';
import { MAX_SUGGESTIONS, type Suggestion, type Suggestions, suggest } from '../../report/suggestions.js';
import { formatHostEntry } from '../../policy/host-remedy.js';
import { count, printable, shellQuote } from '../../base/text.js';
import { withLogChoice, withSyncFirst } from '../audit/choice.js';
import { withFilters } from '../audit/filter.js';
import { withExamples } from '../help.js';
import { heading, paint, print, printJson, ui } from '../terminal.js';

interface Flags extends SyncFlags, Filter {
  json?: boolean;
}

function changeOf(suggestion: Suggestion): string {
  switch (suggestion.kind) {
    case 'allowHosts':
      return `--allow-host ${shellQuote(suggestion.host)}`;
    case 'hosts':
      return formatHostEntry(suggestion.entry);
    case 'others':
      return suggestion.reason;
    default:
      return JSON.stringify(suggestion.rule);
  }
}

function section(title: string, advice: string, suggestions: Suggestion[]): string[] {
  if (suggestions.length === 0) return [];
  const lines = suggestions.flatMap((suggestion) => {
    const { denials, example } = suggestion;
    const does = suggestion.kind === 'deletes' ? `, which ${suggestion.does}` : '';
    const evidence = `${count(denials, 'denial')}${denials > 1 ? ', such as' : ':'} ${example}${does}`;
    return [
      `  ${printable(changeOf(suggestion))}`,
      paint.dim(`      ${suggestion.kind === 'hosts' ? '# ' : ''}${printable(evidence)}`),
    ];
  });
  return [heading(title), advice, '', ...lines, ''];
}

function show({ rules, allowHosts, hosts, deletes, others }: Suggestions): void {
  const first =
    'Put them first among the "rules" under "safety" in dw.json, where they also overrule your block rules.';
  const lines = [
    ...section('Safety Mode rules', first, rules),
    ...section(
      'Extra hosts',
      'Each is open to any program in the sandbox, and gets no credential.',
      allowHosts,
    ),
    ...section(
      'Requests to your own hosts',
      'Put them below "hosts:" in .openshell/guardrails.yaml. They open nothing on the instance.',
      hosts,
    ),
    ...section(
      'Deletes and the like',
      'These rules permit what cannot be undone. Consider doing it yourself.',
      deletes,
    ),
    ...section('Not suggested', 'No rule or flag is offered for these denials.', others),
  ];
  if (lines.length === 0) print('No denial matches, so there is nothing to suggest.');
  else
    print(...lines, 'Nothing was applied. The agent chose these requests: allow only what its work needs.');
}

export function command(): Command {
  const base = new Command('suggest').description(
    'The narrowest rules and flags that would admit the denied requests',
  );
  return withExamples(
    withSyncFirst(withFilters(withLogChoice(base), { outcome: false })).option(
      '--json',
      'print the suggestions as JSON',
    ),
    'b2c policy suggest --since 2h',
    "b2c policy suggest --json | jq '.rules'",
  ).action(async (flags: Flags) => {
    // A log can be read without a configuration, but faulty guardrails never count as no limit.
    loadGuardrails(projectDirectoryOf(flags));
    const policy = unlessThrown(
      () => previewSandbox(loadInstance(withNamedInstance(flags)), { name: flags.name }).policy,
    );
    const found = suggest(findEntries(await chooseLog(flags, ui), flags, ui), policy);
    const { rules, deletes, allowHosts, hosts, others, omitted } = found;
    // Programs know a write to an extra host by this kind.
    const levels = hosts.map((suggestion) => ({ ...suggestion, kind: 'levels' }));
    const json = {
      rules: rules.map(({ rule }) => rule),
      allowHosts: [...new Set([...allowHosts, ...hosts].map(({ host }) => host))],
      hosts: hosts.map(({ entry }) => entry),
      deletes: deletes.map(({ rule }) => rule),
      details: [...rules, ...allowHosts, ...levels, ...deletes, ...others],
      omitted,
    };
    if (flags.json) printJson(json);
    else show(found);
    if (omitted > 0) {
      ui.warn(
        `${count(omitted, 'denial')} past the limit of ${MAX_SUGGESTIONS} suggestions left out. Use --since or --action.`,
      );
    }
  });
}
