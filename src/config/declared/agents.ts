// The entries under `agents`, in the form of the built-in ones.
import { posix } from 'node:path';
import { parseAddress } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { CODING_AGENTS } from '../../catalog/agents/built-in.js';
import type { AgentLogin, CodingAgent } from '../../catalog/agents/coding-agent.js';
import type { AgentEntry } from '../guardrails/declared-schema.js';
import { type Declaration, type SecretOwners, refuseReserved } from './owners.js';

export interface DeclaredAgent extends CodingAgent {
  /** Set for an agent of the project's file: what it asks for, for the user's consent. */
  asks?: string[];
}

const ANY_CALL = ['GET', 'POST'].map((method) => ({ method, path: '/**' }));

function baseOf(name: string | undefined, { source }: Declaration): CodingAgent | undefined {
  const base = CODING_AGENTS.find((agent) => agent.name === name);
  if (base || name === undefined) return base;
  const names = CODING_AGENTS.map((agent) => agent.name);
  throw new UsageError(`${source}: "${name}" is not a built-in agent.`, didYouMean(name, names));
}

/** A login that the base agent knows brings its header, and one with a variable of its own takes the place of the first. */
function loginsOf({ logins, model }: AgentEntry, base: CodingAgent | undefined): AgentLogin[] {
  if (!logins) return base?.logins.filter((login) => !model || !login.model) ?? [];
  return logins.map((login) => {
    const known =
      base?.logins.find(({ env }) => env === (login.as ?? login.env)) ??
      (login.as ? undefined : base?.logins[0]);
    const place =
      login.header === undefined && known
        ? { header: known.header, prefix: known.prefix }
        : { header: 'authorization' };
    return { ...place, as: known?.env, ...(!model && { model: known?.model }), ...login };
  });
}

function describeAgent({ name, program, npmPackage, logins, model }: CodingAgent): string[] {
  return [
    `declares the agent ${name}, which runs ${program}${npmPackage ? ` from the npm package ${npmPackage}` : ''}`,
    ...logins.flatMap(({ env, model: { url, requests } = model }) => [
      `lets ${name} send ${requests.map(({ method, path }) => `${method} ${path}`).join(', ')} to ${url}`,
      `sends your ${env} to ${url}`,
    ]),
  ];
}

export function agentOf(entry: AgentEntry, owners: SecretOwners, declaration: Declaration): DeclaredAgent {
  const { name, extends: baseName, model: given, environment = {}, ...plain } = entry;
  const fail = (fault: string, hint: string): never => {
    throw new UsageError(`${declaration.source}: the agent ${name} ${fault}.`, hint);
  };
  const base = baseOf(baseName, declaration);
  const [first, ...others] = loginsOf(entry, base);
  const model = given ? { requests: ANY_CALL, ...base?.model, ...given } : base?.model;
  if (!first || !model)
    return fail(
      `has no ${first ? 'model' : 'logins'}`,
      'Add that key, or name a built-in agent under extends.',
    );
  const agent: CodingAgent = {
    title: name,
    program: name,
    executables: ['/**'],
    ...base,
    ...plain,
    name,
    logins: [first, ...others],
    model: { ...model, url: model.url.replace(/\/$/, ''), isFixed: given !== undefined },
    environment: {
      ...base?.environment,
      ...Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, String(value)])),
    },
    files: { ...base?.files, ...entry.files },
  };
  const fileNames = Object.keys({ ...agent.files, ...agent.mcpFiles }).map((path) => posix.basename(path));
  if (new Set(fileNames).size < fileNames.length) fail('has two files of one name', 'Keep one of them.');
  for (const variable of [...Object.keys(environment), ...(model.urlVariable ? [model.urlVariable] : [])])
    refuseReserved(variable, declaration);
  for (const { env, as = env, model: { url } = model } of agent.logins) {
    refuseReserved(as, declaration);
    owners.bind(env, parseAddress(url, declaration.source), declaration);
  }
  return declaration.owner === 'team' ? { ...agent, asks: [...new Set(describeAgent(agent))] } : agent;
}
