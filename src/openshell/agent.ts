// What a coding agent adds to a sandbox.
import { basename } from 'node:path';
import type { AgentLogin, CodingAgent } from '../catalog/agents/coding-agent.js';
import { AGENT_VARIABLES, CODING_AGENTS } from '../catalog/agents/built-in.js';
import { B2C_MCP_SERVER, codingAgent, findLogin } from '../config/agent.js';
import { credentialsOf } from '../config/sandbox-env.js';
import type { Instance } from '../config/types.js';
import type { SandboxOptions } from './options.js';
import type { Secret } from './gateway/programs.js';

export const AGENT_FOLDER = 'agent';

export interface SandboxAgent extends CodingAgent {
  login: AgentLogin;
  /** `file` is relative to the sandbox's folder, and `path` to the home inside. */
  settings: { file: string; path: string; content: string }[];
}

const settingsFile = (path: string): string => `${AGENT_FOLDER}/${basename(path)}`;

/** Every file that an agent can add to a sandbox's folder. */
export function possibleSettings(): string[] {
  return CODING_AGENTS.flatMap((agent) => Object.keys(agent.homeFiles()).map(settingsFile));
}

/** Only `--agent` changes a remembered login, so that a variable which happens to be set replaces no stored secret. */
export function chooseLogin(
  name: string,
  { remembered, asked }: { remembered?: string; asked: boolean },
  env: NodeJS.ProcessEnv,
): string | undefined {
  const agent = codingAgent(name);
  const last = agent.logins.find(({ variable }) => variable === remembered);
  return (last && !asked ? last : (findLogin(agent, env)?.login ?? last))?.variable;
}

export function sandboxAgent({ agent: name, agentLogin, mcp }: SandboxOptions): SandboxAgent | undefined {
  if (name === undefined) return undefined;
  const agent = codingAgent(name);
  const files = Object.entries(agent.homeFiles(mcp ? B2C_MCP_SERVER : undefined));
  return {
    ...agent,
    login: agent.logins.find(({ variable }) => variable === agentLogin) ?? agent.logins[0],
    settings: files.map(([path, content]) => ({ file: settingsFile(path), path, content })),
  };
}

/** The secrets of all coding agents that are set in the shell. */
export function agentKeys(): Secret[] {
  return AGENT_VARIABLES.flatMap((variable) => {
    const value = process.env[variable]?.trim();
    return value ? [{ variable, value }] : [];
  });
}

/** The secrets at hand. An agent's comes from the shell, and may be missing once the gateway has it. */
export function secretsOf(instance: Instance, agent: SandboxAgent | undefined): Secret[] {
  const found = agent && findLogin({ logins: [agent.login] }, process.env);
  return [
    ...credentialsOf(instance),
    ...(found ? [{ variable: found.login.variable, value: found.secret }] : []),
  ];
}
