// `agent run`, with or without a coding agent.
import { B2C_MCP_SERVER } from '../catalog/agents/coding-agent.js';
import { chooseAgent, codingAgent, findLogin, installArguments, missingLogin } from '../config/agent.js';
import { Failure, UsageError } from '../base/errors.js';
import { type RunOptions, planRun } from '../embedded/plan.js';
import { runAgent } from '../embedded/run.js';
import { isOnPath } from '../base/host/programs.js';
import type { Ui } from '../base/ui.js';
import { loadInstance } from '../config/load.js';
import { passedVariables } from '../embedded/environment.js';
import type { BackendName } from '../sandbox/model.js';
import { editedPolicyWarnings } from './unenforced.js';

export interface CodingOptions extends RunOptions {
  agent?: string;
  mcp?: boolean;
  backend?: BackendName;
}

function notInstalled(title: string, program: string, install: string | undefined): Failure {
  return new Failure(
    `${title} is not installed: ${program} is not on the PATH.`,
    install && `Install it with: npm install --global ${install}`,
  );
}

function runEmbedded(command: readonly string[], options: RunOptions, ui: Ui): Promise<number> {
  const plan = planRun(options);
  plan.warnings.push(...editedPolicyWarnings(plan.sandbox));
  return runAgent(command, plan, options, ui);
}

async function runUnderOpenShell(words: readonly string[], options: CodingOptions, ui: Ui): Promise<number> {
  const { knownSecrets } = loadInstance(options);
  const passed = passedVariables(options.env ?? [], knownSecrets, (message) => ui.warn(message));
  return (await import('../openshell/run/run.js')).runInOpenShell(words, { ...options, passed }, ui);
}

/** Runs a command in a sandbox, and gives its exit code. Words that start with a flag go to the agent. */
export function runCommand(words: readonly string[], options: CodingOptions, ui: Ui): Promise<number> {
  if (options.agent === undefined && options.mcp)
    throw new UsageError('--mcp needs --agent, to know where to register the server.');
  if (options.agent === undefined && words.length === 0)
    throw new UsageError('The command is missing.', 'Put it after --, or start a coding agent with --agent.');
  if (options.backend === 'openshell') return runUnderOpenShell(words, options, ui);
  if (options.agent === undefined) return runEmbedded(words, options, ui);
  const agent = codingAgent(options.agent, loadInstance(options).declared.agents);
  const found = findLogin(agent, process.env);
  if (!found) throw missingLogin(agent);
  const command = (words[0]?.startsWith('-') ?? true) ? [agent.program, ...words] : words;

  const needed = [{ title: agent.title, program: agent.program, install: installArguments(agent) }];
  if (options.mcp)
    needed.push({
      title: 'The B2C DX MCP server',
      program: B2C_MCP_SERVER.command,
      install: B2C_MCP_SERVER.package,
    });
  for (const { title, program, install } of needed.filter(({ program }) => !isOnPath(program))) {
    const failure = notInstalled(title, program, install);
    // Any other command may bring its own copy, or need only the model.
    if (command[0] === agent.program) throw failure;
    ui.warn(`${failure.message} ${failure.hint ?? ''}`);
  }

  const { access, environment, homeFiles } = chooseAgent(
    agent,
    { login: found.login, mcp: options.mcp },
    process.env,
  );
  const model = { access, key: found.secret, environment, homeFiles };
  return runEmbedded(command, { ...options, model }, ui);
}
