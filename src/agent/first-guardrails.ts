// The guardrails.yaml that `policy init` writes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import render from '../../templates/guardrails.yaml.hbs';
import { Failure, UsageError } from '../base/errors.js';
import { entryAt } from '../base/host/paths.js';
import { teamFile, userFile } from '../config/guardrails/places.js';
import type { Instance, InstanceOptions, Settings } from '../config/types.js';
import { projectDirectoryOf } from '../config/variables.js';
import { looksLive } from '../sandbox/limit-notices.js';
import { readInstances } from './inventory.js';

const SCOPES: { key: string; example: string; of: (settings: Settings) => string | undefined }[] = [
  { key: 'codeVersions', example: 'agent-*', of: ({ codeVersion }) => codeVersion },
  {
    key: 'mrtEnvironments',
    example: 'shop/preview',
    of: ({ mrtProject, mrtEnvironment }) => mrtProject && `${mrtProject}/${mrtEnvironment ?? '*'}`,
  },
  {
    key: 'sandboxes',
    example: 'abcd-001',
    of: ({ tenantId }) => tenantId?.match(/^\w{4}_\d{3}$/)?.[0].replace('_', '-'),
  },
];
const USUAL_LIVE_NAMES = ['production-*', 'staging-*', '*_prd', '*_stg'];

/** A character that no pattern can hold is written as the wildcard for one. */
function listOf(names: readonly (string | undefined)[]): string | undefined {
  const patterns = names.flatMap((name) => name?.replace(/[^\w.:@+*/-]/g, '?') ?? []);
  return patterns.length > 0
    ? `[${[...new Set(patterns)].map((name) => `"${name}"`).join(', ')}]`
    : undefined;
}

/** What is configured comes first, as one entry. The rest follows as comments to fill in. */
function scopeLines(instances: readonly Instance[]): string[] {
  const scopes = SCOPES.map((scope) => ({
    ...scope,
    list: listOf(instances.map(({ settings }) => scope.of(settings))),
  }));
  const set = scopes.flatMap(({ key, list }) => (list ? `${key}: ${list}` : []));
  const unset = scopes.flatMap(({ key, list, example }) => (list ? [] : `${key}: ["${example}"]`));
  const lines = [...set, ...unset, 'extraHosts: ["*.example.com"]', 'undo: required'];
  return lines.map((line, index) => {
    const item = `${index === 0 ? '- ' : '  '}${line}`;
    return index < set.length ? item : `# ${item}`;
  });
}

function guardrailsText(instances: readonly Instance[], isTeam: boolean): string {
  const live = instances.filter(({ knownAs }) => knownAs.some(looksLive));
  const names = live.flatMap(({ settings }) => [
    settings.hostname,
    settings.webdavHostname,
    settings.tenantId,
  ]);
  return render({
    isTeam,
    live: listOf([...(isTeam ? [] : USUAL_LIVE_NAMES), ...names]),
    scopes: scopeLines(instances.filter((instance) => !live.includes(instance))),
  });
}

/** Writes the team's file, or the user's, from every configured instance. It never replaces a file. */
export function initGuardrails(options: InstanceOptions & { user?: boolean }): {
  file: string;
  text: string;
} {
  const project = projectDirectoryOf(options);
  const file = options.user ? userFile() : teamFile(project);
  if (entryAt(file))
    throw new UsageError(`${file} exists already.`, 'Edit it, or remove it and run this again.');

  const { chosen, instances, faults, unreadable } = readInstances(options);
  // An entry that cannot be read could be production.
  const [fault] = [unreadable ?? [], ...faults.values(), instances.length === 0 ? chosen : []].flat();
  if (fault instanceof Failure) throw fault;
  if (!options.user && instances.every(({ settings }) => !settings.hostname && !settings.mrtProject))
    throw new UsageError(
      `No instance is configured in ${project}.`,
      'Run this in the folder of your dw.json.',
    );

  const text = guardrailsText(instances, !options.user);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx' });
  return { file, text };
}
