// What a coding agent adds to a sandbox.
import { basename } from 'node:path';
import { AGENT_VARIABLES, CODING_AGENTS } from '../../catalog/agents/built-in.js';
import { type ChosenAgent, chooseAgent, codingAgent, findLogin } from '../../config/agent.js';
import { credentialsOf } from '../../config/sandbox-env.js';
import type { Instance } from '../../config/types.js';
import type { SandboxOptions } from './options.js';
import type { Secret } from '../gateway/programs.js';

export const AGENT_FOLDER = 'agent';

export interface SandboxAgent extends ChosenAgent {
  /** `file` is relative to the sandbox's folder, and `path` to the home inside. */
  settings: { file: string; path: string; content: string }[];
}

const settingsFile = (path: string): string => `${AGENT_FOLDER}/${basename(path)}`;

/** Every file that a built-in agent can add to a sandbox's folder. */
export function possibleSettings(): string[] {
  return CODING_AGENTS.flatMap((agent) => Object.keys(agent.files).map(settingsFile));
}

/** Only `--agent` changes a remembered login, so that a variable which happens to be set replaces no stored secret. */
export function chooseLogin(
  { declared }: Instance,
  name: string,
  { remembered, asked }: { remembered?: string; asked: boolean },
): string | undefined {
  const agent = codingAgent(name, declared.agents);
  const last = agent.logins.find(({ env }) => env === remembered);
  return (last && !asked ? last : (findLogin(agent, process.env)?.login ?? last))?.env;
}

/** `rememberedUrl` is the gateway that the stored secret is for. */
export function sandboxAgent(
  { declared }: Instance,
  { agent: name, agentLogin, mcp }: SandboxOptions,
  rememberedUrl?: string,
): SandboxAgent | undefined {
  if (name === undefined) return undefined;
  const found = codingAgent(name, declared.agents);
  const login = found.logins.find(({ env }) => env === agentLogin) ?? found.logins[0];
  const agent = chooseAgent(found, { login, mcp, rememberedUrl }, process.env);
  const files = Object.entries(agent.homeFiles);
  return {
    ...agent,
    settings: files.map(([path, content]) => ({ file: settingsFile(path), path, content })),
  };
}

/** The secrets of all built-in agents that are set in the shell. */
export function agentKeys(): Secret[] {
  return AGENT_VARIABLES.flatMap((variable) => {
    const value = process.env[variable]?.trim();
    return value ? [{ variable, value }] : [];
  });
}

/** The secrets at hand. An agent's or an own host's may be missing once the gateway has it. */
export function secretsOf(instance: Instance, agent: SandboxAgent | undefined): Secret[] {
  const found = agent && findLogin({ logins: [agent.login] }, process.env);
  return [
    ...credentialsOf(instance),
    ...Object.entries(instance.declared.secrets).map(([variable, value]) => ({ variable, value })),
    ...(found ? [{ variable: agent.access.secretVariable, value: found.secret }] : []),
  ];
}
