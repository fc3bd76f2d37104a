// From an entry of a client's file to the arguments of `mcp run` that start the same server confined.
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { UsageError } from '../../base/errors.js';
import { readTextIfExists } from '../../base/host/files.js';
import { isObject } from '../../base/json.js';
import { isVariableName } from '../../base/text.js';
import { type Grant, RESERVED_VARIABLE, XDG_VARIABLES } from '../request/grants.js';
import { knownServer } from '../request/known-servers.js';
import { looksSecret } from '../request/secrets.js';
import { programLength } from '../request/target.js';
import type { Entry } from './client-file.js';
import { FolderProposal, type Value } from './folders.js';
import { type Host, hostFor, hostIn } from './hosts.js';
import type { Launch } from './launcher.js';
import { expand, hasVariable } from './variables.js';

/** These steer the install or our own connections, which read them from the entry as before. */
export const INSTALL_VARIABLE = /^(npm_config_|pip_)/i;
const TRUST_VARIABLE = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(REQUESTS|CURL)_CA_BUNDLE)$/;

export interface Proposal {
  flags: string[];
  notes: string[];
}

/** The entry's variables, with those of its `envFile`. */
export function variablesOf({ fields: { env, envFile }, workspace }: Entry): Value[] {
  const file =
    typeof envFile === 'string' ? resolve(workspace ?? '/', expand(envFile, workspace)) : undefined;
  const all = { ...parseEnv((file && readTextIfExists(file)) ?? ''), ...(isObject(env) ? env : {}) };
  return Object.entries(all).flatMap(([name, value]) =>
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
      ? { name, text: String(value) }
      : [],
  );
}

function argumentValues(args: readonly string[]): Value[] {
  return args.flatMap((arg, index) => {
    const [, option, text = arg] = /^--?([\w-]+)=(.*)$/s.exec(arg) ?? [];
    if (option === undefined && arg.startsWith('-')) return [];
    return { text, name: option ?? /^--?([\w-]+)$/.exec(args[index - 1] ?? '')?.[1] ?? '' };
  });
}

function requireHarmless(variables: readonly Value[]): void {
  const loading = variables.find(
    ({ name, text }) =>
      /^(LD|DYLD)_/.test(name) ||
      (name === 'NODE_OPTIONS' && /(^|\s)(-r|--require|--import|--\S*loader)\b/.test(text)),
  );
  if (loading) throw new UsageError(`Its variable ${loading.name} would load code outside the sandbox.`);
  const index = variables.find(({ name }) => /^UV_.*INDEX/.test(name));
  if (index) throw new UsageError(`pip installs it and does not read ${index.name}. Use PIP_INDEX_URL.`);
}

/** Throws the reason if the server cannot be confined. `given` are the grants that the user has added. */
export function propose(
  entry: Entry,
  launch: Launch,
  args: readonly string[],
  given: readonly Grant[],
): Proposal {
  const { workspace, fields } = entry;
  const [, kind, spec = ''] = /^(\w+):(.*)$/s.exec(launch.target) ?? [];
  const known = knownServer(spec.replace(/(?!^)(@|==).*/, ''));
  if (known.unsuited) throw new UsageError(known.unsuited);
  const cwd = typeof fields.cwd === 'string' ? expand(fields.cwd, workspace) : workspace;
  const place = {
    workspace,
    cwd: cwd === undefined || hasVariable(cwd) ? undefined : resolve(workspace ?? '/', cwd),
  };
  const isReadOnly = args.some((arg) => /^--read-?only(=true)?$/.test(arg));
  const folders = new FolderProposal(
    place,
    isReadOnly ? 'read' : (known.folders ?? 'write'),
    Boolean(known.folders),
  );
  const notes: string[] = [];

  const ownLength = kind === 'command' ? programLength(spec, args) : 0;
  const [option, code] = [args[ownLength - 2], args[ownLength - 1]];
  if (kind === 'command') folders.considerProgram(spec);
  if (code !== undefined && option === '-m') folders.considerModule(code);
  else if (code !== undefined) folders.considerLoaded(code);
  for (const { name, text } of argumentValues(args.slice(0, ownLength)))
    if (name === 'env-file') folders.considerLoaded(text);

  const all = variablesOf(entry);
  requireHarmless(all);
  const ours = ({ name }: Value): boolean =>
    [INSTALL_VARIABLE, TRUST_VARIABLE].some((own) => own.test(name)) || /_proxy$/i.test(name);
  const isPassed = ({ name }: Value): boolean =>
    isVariableName(name) && !RESERVED_VARIABLE.test(name) && !XDG_VARIABLES.includes(name);
  const variables = all.filter((variable) => !ours(variable) && isPassed(variable));
  for (const { name } of all.filter((variable) => !ours(variable) && !isPassed(variable)))
    notes.push(`The sandbox has its own ${name}, so the server does not get this entry's.`);

  const hosts: Host[] = [];
  const secrets = new Set<Value>();
  for (const value of [...argumentValues(args.slice(ownLength)), ...variables]) {
    const text = expand(value.text, workspace);
    const isSecret =
      looksSecret(value.name) || (hasVariable(value.text) && looksSecret(value.text.replace(/\}.*/s, '')));
    const host = isSecret ? undefined : hostIn(value, text);
    if (host) hosts.push(host);
    else if (!isSecret && !/^https?:/i.test(text)) folders.consider(value);
    else if (!isSecret)
      notes.push('It is given an address that only the client knows. Add its host with --allow-host.');
    else if (!folders.considerKeyFile(text)) secrets.add(value);
  }
  if ([...secrets].some((value) => !variables.includes(value)))
    notes.push(
      'One of its arguments looks like a secret, and the server sees it. A variable could be a placeholder.',
    );
  if (known.folders && folders.isEmpty && workspace) folders.consider({ name: '', text: workspace });

  const bound = new Set<string>();
  const others = [...args, ...variables.filter((value) => !secrets.has(value)).map(({ text }) => text)];
  const variableFlags = variables.flatMap((value) => {
    if (given.some((grant) => grant.value.split('@')[0] === value.name)) return [];
    const isHidable =
      secrets.has(value) && !others.some((text) => value.text.length > 3 && text.includes(value.text));
    const host = isHidable ? hostFor(value.name, hosts, [...secrets]) : undefined;
    if (host === undefined) return ['--env', value.name];
    bound.add(host);
    return ['--secret', `${value.name}@${host}`];
  });
  const open = [...new Set(hosts.map(({ address }) => address))].filter((address) => !bound.has(address));
  const more = `wrap again with --server ${entry.name}`;
  if (known.needsHosts && open.length === 0 && given.length === 0)
    notes.push(`It can reach no host yet. To grant one, ${more} --allow-host HOST.`);
  if (known.folders && folders.isEmpty && given.length === 0)
    notes.push(`It has no folder yet. To grant one, ${more} --delete DIR.`);
  return {
    flags: [
      ...(folders.usesCwd && place.cwd ? ['--cwd', place.cwd] : []),
      ...folders.flags,
      ...variableFlags,
      ...open.flatMap((address) => ['--allow-host', address]),
      ...given.flatMap(({ flag, value }) => [`--${flag}`, value]),
    ],
    notes: [...folders.notes, ...notes],
  };
}
