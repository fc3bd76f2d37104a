import type { AgentLogin, CodingAgent } from '../coding-agent.js';
import { verbatim } from '../config/values.js';
import { UsageError } from '../errors.js';
import type { ModelAccess } from '../policy/model.js';
import { didYouMean } from '../suggest.js';
import { CODING_AGENTS } from './coding-agents.js';

export function codingAgent(name: string): CodingAgent {
  const agent = CODING_AGENTS.find((known) => known.name === name.trim().toLowerCase());
  if (agent) return agent;
  const names = CODING_AGENTS.map((known) => known.name);
  throw new UsageError(`--agent: "${name}" is not a known agent.`, didYouMean(name, names));
}

/** The first login whose variable is set, with its secret. */
export function findLogin(
  agent: CodingAgent,
  env: NodeJS.ProcessEnv,
): { login: AgentLogin; secret: string } | undefined {
  const login = agent.logins.find(({ variable }) => env[variable]?.trim());
  return login && { login, secret: verbatim({ value: env[login.variable]?.trim(), where: login.variable }) };
}

export function missingLogin({ title, logins }: CodingAgent): UsageError {
  const ways = logins.map(({ variable, description }) => `${variable} to ${description}`);
  return new UsageError(`${title} has no way to sign in.`, `Set ${ways.join(', or ')}.`);
}

export function modelAccess({ endpoints }: CodingAgent, { variable }: AgentLogin): ModelAccess {
  return { secretVariable: variable, endpoints };
}
