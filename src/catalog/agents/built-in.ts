import { CLAUDE } from './claude.js';
import { CODEX } from './codex.js';
import type { CodingAgent } from './coding-agent.js';
import { GEMINI } from './gemini.js';
import { OPENCODE } from './opencode.js';

export const CODING_AGENTS: readonly CodingAgent[] = [CLAUDE, CODEX, GEMINI, OPENCODE];

/** Every variable that can hold a built-in agent's secret. */
export const AGENT_VARIABLES = [
  ...new Set(CODING_AGENTS.flatMap(({ logins }) => logins.map(({ env }) => env))),
];
