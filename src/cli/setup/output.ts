import { join } from 'node:path';
import { EXIT } from '../../base/errors.js';
import { configurationFlags } from '../../config/repeat-flags.js';
import type { InstanceOptions } from '../../config/types.js';
import type { FleetResult } from '../../openshell/setup/fleet.js';
import { POLICY_FILE } from '../../openshell/files/folder.js';
import type { Setup } from '../../openshell/setup/setup.js';
import { PROJECT_INSIDE } from '../../openshell/wanted/wanted.js';
import { summarize } from '../../policy/explain/summary.js';
import { count, printable, shellCommand } from '../../base/text.js';
import { wrappedCommand } from './wrapped-command.js';
import { columns, heading, print, printError, printJson } from '../terminal.js';

interface Flags extends InstanceOptions {
  dryRun?: boolean;
  json?: boolean;
}

function commandsOf({ steps }: Setup): string[][] {
  return steps.flatMap(({ argv }) => (argv ? [argv] : []));
}

function savedTo({ steps }: Setup): string | undefined {
  return steps.find(({ kind }) => kind === 'download')?.subject;
}

function asJson(setup: Setup): object {
  const { name, level, image, env, providers, hosts, agent } = setup.wanted;
  const selection = setup.upload?.selection;
  return {
    name,
    directory: setup.directory,
    safetyLevel: level,
    customerData: setup.wanted.access.input.customerData?.mode,
    image: image.reference,
    env,
    credentials: providers.map(({ variable }) => variable),
    hosts,
    commands: commandsOf(setup),
    warnings: setup.warnings,
    agent: agent?.name,
    workspace: setup.wanted.options.workspace,
    broker: setup.wanted.options.broker,
    upload: selection && { path: PROJECT_INSIDE, files: selection.files.length, leftOut: selection.leftOut },
    saved: savedTo(setup),
  };
}

function outcomeOf({ steps }: Setup, { dryRun }: Flags): string {
  const did = (wanted: string): boolean => steps.some(({ kind }) => kind === wanted);
  if (dryRun) return 'generated';
  if (did('create-sandbox')) return did('delete-sandbox') ? 'rebuilt' : 'created';
  return steps.some(({ kind }) => kind !== 'download') ? 'updated' : 'unchanged';
}

function section(title: string, lines: string[]): string[] {
  return ['', heading(title), '', ...lines];
}

function commandLines(commands: string[][]): string[] {
  return commands.flatMap((argv) => wrappedCommand(argv).map((line) => `  ${printable(line)}`));
}

function overview(setup: Setup): string[] {
  const { wanted, folder, upload } = setup;
  const { level, policy, options, image, providers, agent } = wanted;
  const rows = [
    ['Safety level', policy.edited ? `${level} inside; the network follows the edited policy` : level],
    ['Customer data', wanted.access.input.customerData?.mode ?? ''],
    ['Agent', agent ? `${agent.title}${options.mcp ? ', with the B2C DX MCP server' : ''}` : ''],
    ['Secrets', providers.map(({ variable }) => variable).join(', ')],
    ['Broker', options.broker ? 'B2C secrets stay on this machine' : ''],
    ['Extra hosts', policy.edited ? '' : options.allowHosts.join(', ')],
    ['Image', image.reference],
    ['Gateway', options.gateway ?? ''],
    ['Workspace', options.workspace ?? ''],
    ['Files', `${folder}/`],
    ['Project', upload?.stamp ? `${count(upload.selection.files.length, 'file')} for ${PROJECT_INSIDE}` : ''],
    ['Saved work', savedTo(setup) ?? ''],
  ];
  return columns(rows.filter(([, value]) => value));
}

function abilities({ wanted, folder }: Setup): string[] {
  if (!wanted.policy.edited) return columns(summarize(wanted.access));
  const show = shellCommand(['b2c', 'policy', 'show', '--policy', join(folder, POLICY_FILE)]);
  return columns([
    ['Hosts', wanted.hosts.join(', ')],
    ['Requests', `see: ${show}`],
  ]);
}

/** The export goes only to the log of the sandbox's supervisor. It gets a log of its own, as it repeats each event. */
function ocsfCommand(name: string): string {
  const supervisor = `docker ps -q -f label=openshell.ai/sandbox-name=${name} -f label=openshell.ai/isolation-role=supervisor`;
  return `docker logs --follow "$(${supervisor})" 2>&1 | grep --line-buffered OCSF-JSON | b2c audit sync --name ${name}-ocsf --from -`;
}

function nextCommands({ upload, wanted }: Setup, flags: Flags): string[] {
  const { name, access, agent } = wanted;
  const example = access.input.logins.includes('oauth') ? ['code', 'list'] : ['setup', 'inspect'];
  const b2c = (...words: string[]): string =>
    shellCommand(['b2c', ...words, '--name', name, ...configurationFlags(flags)]);
  const run = (...words: string[]): string =>
    `${b2c('agent', 'run', '--backend', 'openshell')} ${shellCommand(words)}`;
  return columns([
    ...(agent ? [[`Start ${agent.title}`, run('--agent', agent.name)]] : []),
    ['Open a shell', run('--', 'bash')],
    ['Run a command', run('--', 'b2c', ...example)],
    ...(upload?.stamp ? [['Get the work back', b2c('agent', 'pull')]] : []),
    ['See its requests', b2c('audit', 'list')],
    ...(wanted.options.ocsf ? [['Keep the OCSF export', ocsfCommand(name)]] : []),
  ]);
}

export function printSetup(setup: Setup, flags: Flags): void {
  if (flags.json) return printJson(asJson(setup));
  const { name } = setup.wanted;
  const title = flags.dryRun
    ? `Sandbox ${name} (dry run)`
    : `Sandbox ${name} is ready (${outcomeOf(setup, flags)})`;
  const rest = flags.dryRun
    ? [
        ...section('What it could do', abilities(setup)),
        ...section('Commands, for an empty gateway', commandLines(commandsOf(setup))),
        '',
        printable(
          `Only the files were written. To go on, leave out --dry-run, or run ${join(setup.folder, 'setup.sh')}${setup.upload ? ', which does not upload the project' : ''}.`,
        ),
      ]
    : section('Next', nextCommands(setup, flags));
  print(heading(title), '', ...overview(setup), ...rest);
}

const NO_LEVEL = 'no one chose a safety level; set one in dw.json, or pass --safety-level';

function fleetRow(result: FleetResult, flags: Flags): string[] {
  if (result.outcome === 'skipped') return [result.instance, result.name, '-', `skipped: ${NO_LEVEL}`];
  if (result.outcome === 'failed')
    return [result.instance, '-', '-', `failed: ${result.error.message.split('\n')[0]}`];
  const { setup } = result;
  const warnings = setup.warnings.length > 0 ? `, ${count(setup.warnings.length, 'warning')}` : '';
  return [result.instance, setup.wanted.name, setup.wanted.level, `${outcomeOf(setup, flags)}${warnings}`];
}

function fleetJson(result: FleetResult, flags: Flags): object {
  const { instance, outcome } = result;
  if (outcome === 'done')
    return { instance, outcome: outcomeOf(result.setup, flags), ...asJson(result.setup) };
  if (outcome === 'skipped') return { instance, outcome, name: result.name, reason: NO_LEVEL };
  return { instance, outcome, error: { message: result.error.message, hint: result.error.hint } };
}

export function printFleet(results: FleetResult[], flags: Flags): void {
  const failures = results.filter((result) => result.outcome === 'failed');
  for (const { instance, error } of failures) printError(`${instance}: ${error.message}`, error.hint);
  if (failures.length > 0) process.exitCode = EXIT.failed;
  if (flags.json) return printJson({ results: results.map((result) => fleetJson(result, flags)) });
  const rows = results.map((result) => fleetRow(result, flags));
  print(
    heading(count(results.length, 'instance')),
    '',
    ...columns([['Instance', 'Sandbox', 'Level', 'Result'], ...rows]),
  );
}
