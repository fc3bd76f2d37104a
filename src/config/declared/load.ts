// What the guardrails files open: the user's own hosts and agents.
import type { Address } from '../../base/address.js';
import { Failure, UsageError, attempt } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import { CODING_AGENTS } from '../../catalog/agents/built-in.js';
import type { OwnHost } from '../../catalog/own-host.js';
import type { GuardrailsFile } from '../guardrails/types.js';
import { text } from '../values.js';
import type { Variables } from '../variables.js';
import { type DeclaredAgent, agentOf } from './agents.js';
import { addHost, describeHost, hostOf } from './hosts.js';
import { type Declaration, SecretOwners } from './owners.js';
import { PRESETS, type Preset } from './presets.js';

/** `secrets` are those of the hosts, as far as they are set. */
export interface Declared extends Preset {
  /** Before the built-in ones, which a trusted file may replace. */
  agents: DeclaredAgent[];
  /** What the hosts of the project's file ask for, for the user's consent. */
  asks: { host: Address; lines: string[] }[];
}

/** Each starts a program, so once is enough for all instances. */
const readPreset = memoize((name: keyof typeof PRESETS) => attempt(PRESETS[name]));

function addAgent({ agents }: Declared, agent: DeclaredAgent, { owner, source }: Declaration): void {
  const taken = owner === 'team' ? [...agents, ...CODING_AGENTS] : [];
  if (taken.some(({ name }) => name === agent.name))
    throw new UsageError(
      `${source}: there already is an agent ${agent.name}, which the project's file cannot replace.`,
      'Choose another name.',
    );
  agents.push(agent);
}

/** One variable cannot stand for two secrets: each would reach the other's host. */
function refuseSharedVariable({ agents, hosts }: Declared): void {
  const taken = hosts.flatMap(({ secrets }) => secrets.map(({ variable }) => variable));
  for (const { name, logins } of agents) {
    const shared = logins.find(({ env, as }) => as !== undefined && as !== env && taken.includes(as));
    if (shared)
      throw new UsageError(
        `The agent ${name} expects ${shared.env} as ${shared.as}, which is a host's secret.`,
        'Give that host another variable.',
      );
  }
}

export function loadDeclared(
  files: readonly GuardrailsFile[],
  { variables, knownSecrets }: { variables: Variables; knownSecrets: string[] },
  warnings: string[],
): Declared {
  const declared: Declared = { hosts: [], secrets: {}, env: {}, agents: [], asks: [] };
  const owners = new SecretOwners();

  function openPreset(name: keyof typeof PRESETS, { source }: Declaration): OwnHost[] {
    const preset = readPreset(name);
    if (preset instanceof Failure) {
      warnings.push(`${source}: the preset ${name} opens nothing. ${preset.message}`);
      return [];
    }
    Object.assign(declared.secrets, preset.secrets);
    Object.assign(declared.env, preset.env);
    declared.npmrc ??= preset.npmrc;
    return preset.hosts;
  }

  function readSecret(variable: string, { owner, source }: Declaration): void {
    const found = variables.get(variable);
    if (!found || variable in declared.secrets) return;
    const value = text(found);
    if (owner === 'team' && [...knownSecrets, ...Object.values(declared.secrets)].includes(value)) {
      throw new UsageError(
        `${source}: ${variable} holds a secret that already has its hosts, and the project's file cannot give it another.`,
        'Use a secret of its own for this host, or move the entry to your own guardrails.yaml.',
      );
    }
    declared.secrets[variable] = value;
  }

  // From the most trusted to the least.
  for (const { owner, content, sourceOf } of files.toReversed()) {
    for (const [index, entry] of (content.hosts ?? []).entries()) {
      const declaration = { owner, source: sourceOf('hosts', index) };
      const hosts = entry.preset
        ? openPreset(entry.preset, declaration)
        : [hostOf(entry, owners, declaration)];
      for (const host of hosts) addHost(declared.hosts, host, declaration, warnings);
      if (owner === 'team') declared.asks.push(...hosts.map((host) => ({ host, lines: describeHost(host) })));
      if (entry.secret) readSecret(entry.secret.env, declaration);
    }
    for (const [index, entry] of (content.agents ?? []).entries()) {
      const declaration = { owner, source: sourceOf('agents', index) };
      addAgent(declared, agentOf(entry, owners, declaration), declaration);
    }
  }
  refuseSharedVariable(declared);
  return declared;
}

/** The values that must not enter a sandbox, whichever agent it has. */
export function declaredSecrets({ secrets, agents }: Declared): string[] {
  const keys = agents.flatMap(({ logins }) => logins.flatMap(({ env }) => process.env[env]?.trim() || []));
  return [...Object.values(secrets), ...keys];
}
