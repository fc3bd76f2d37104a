// Which coding agent is meant, how it signs in, and where its model is.
import { UsageError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { CODING_AGENTS } from '../catalog/agents/built-in.js';
import type { AgentLogin, CodingAgent } from '../catalog/agents/coding-agent.js';
import { type ModelAccess, type ModelApi, endpointOf, isModelUrl } from '../catalog/agents/model-api.js';
import { type AgentSettings, agentSettings } from './agent-settings.js';
import type { DeclaredAgent } from './declared/agents.js';
import { text } from './values.js';

type Env = NodeJS.ProcessEnv;

export function codingAgent(name: string, declared: readonly DeclaredAgent[] = []): DeclaredAgent {
  const agents = [...declared, ...CODING_AGENTS];
  const agent = agents.find((known) => known.name === name);
  if (agent) return agent;
  const hint = didYouMean(name, [...new Set(agents.map((known) => known.name))]);
  throw new UsageError(`"${name}" is not a known agent, and no guardrails.yaml declares it.`, hint);
}

/** The first login whose variable is set, with its secret. */
export function findLogin(
  { logins }: { logins: readonly AgentLogin[] },
  env: Env,
): { login: AgentLogin; secret: string } | undefined {
  const present = logins.filter((login) => env[login.env]?.trim());
  const login = present.find(({ isPreferred }) => isPreferred) ?? present[0];
  return login && { login, secret: text({ value: env[login.env], where: login.env }) };
}

export function missingLogin({ title, logins }: CodingAgent): UsageError {
  const ways = logins.map(({ env, description = 'its key' }) => `${env} to ${description}`);
  return new UsageError(`${title} has no way to sign in.`, `In your shell, set ${ways.join(', or ')}.`);
}

/** What follows `npm install --global`. Newer npm releases want an install script allowed by name. */
export function installArguments({ npmPackage, needsInstallScript }: CodingAgent): string | undefined {
  return npmPackage && needsInstallScript
    ? `--allow-scripts=${npmPackage.replace(/(?<=.)@.*/, '')} ${npmPackage}`
    : npmPackage;
}

/** The model at the user's gateway, if the shell or an earlier setup names one. No error shows the URL, which may hold a key. */
function modelOf(model: ModelApi, env: Env, rememberedUrl: string | undefined): ModelApi {
  const { urlVariable, isFixed } = model;
  const given = urlVariable && !isFixed && (env[urlVariable]?.trim() || rememberedUrl);
  if (!given) return model;
  if (!isModelUrl(given)) {
    throw new UsageError(
      `${urlVariable} is not the address of a model.`,
      'Give an https URL without a login or a query, or unset it. Only this machine can be reached by http.',
    );
  }
  const url = given.replace(/\/$/, '');
  // Some agents expect ANTHROPIC_BASE_URL with /v1, and others without.
  const lacksVersion = model.isVersionOptional && !url.endsWith('/v1');
  return { ...model, url: lacksVersion ? `${url}/v1` : url, isFixed: true };
}

function refuseUnsupported({ title, unsupported = [] }: CodingAgent, model: ModelApi, env: Env): void {
  const variable = unsupported.find((name) => /^(1|true|yes|on)$/i.test(env[name]?.trim() ?? ''));
  if (!variable || model.isFixed) return;
  throw new UsageError(
    `${variable} is set, but in a sandbox ${title} cannot use a cloud's own sign-in, and would go to ${model.url}.`,
    'Unset it, or declare a gateway under agents in guardrails.yaml.',
  );
}

/** An agent, ready for one sandbox. */
export interface ChosenAgent extends CodingAgent, AgentSettings {
  login: AgentLogin;
  access: ModelAccess;
}

export function chooseAgent(
  agent: DeclaredAgent,
  { login, mcp, rememberedUrl }: { login: AgentLogin; mcp?: boolean; rememberedUrl?: string },
  env: Env,
): ChosenAgent {
  const usual = login.model ?? agent.model;
  refuseUnsupported(agent, usual, env);
  const model = modelOf(usual, env, rememberedUrl);
  const { as: variable = login.env, header, prefix } = login;
  const access: ModelAccess = {
    secretVariable: variable,
    header: { header, prefix },
    endpoints: [endpointOf(model)],
    ...(model !== usual && { gatewayUrl: model.url }),
    ...(agent.asks && { asks: agent.asks }),
  };
  return { ...agent, ...agentSettings(agent, { model, variable, mcp }), login, access };
}
