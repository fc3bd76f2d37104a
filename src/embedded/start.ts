// `agent run` in the embedded sandbox, with or without a coding agent.
import { Failure } from '../base/errors.js';
import { isOnPath } from '../base/host/programs.js';
import type { Ui } from '../base/ui.js';
import { B2C_MCP_SERVER } from '../catalog/agents/coding-agent.js';
import { chooseAgent, codingAgent, findLogin, installArguments, missingLogin } from '../config/agent.js';
import type { Instance } from '../config/types.js';
import type { StartChoices } from '../sandbox/backend.js';
import { planRun } from './plan.js';
import { runAgent } from './run.js';

function notInstalled(title: string, program: string, install: string | undefined): Failure {
  return new Failure(
    `${title} is not installed: ${program} is not on the PATH.`,
    install && `Install it with: npm install --global ${install}`,
  );
}

export function start(
  words: readonly string[],
  instance: Instance,
  choices: StartChoices,
  ui: Ui,
): Promise<number> {
  if (choices.agent === undefined) return runAgent(words, planRun(choices, instance), choices, ui);
  const agent = codingAgent(choices.agent, instance.declared.agents);
  const found = findLogin(agent, process.env);
  if (!found) throw missingLogin(agent);
  const command = (words[0]?.startsWith('-') ?? true) ? [agent.program, ...words] : words;

  const needed = [{ title: agent.title, program: agent.program, install: installArguments(agent) }];
  if (choices.mcp)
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
    { login: found.login, mcp: choices.mcp },
    process.env,
  );
  const withModel = { ...choices, model: { access, key: found.secret, environment, homeFiles } };
  return runAgent(command, planRun(withModel, instance), withModel, ui);
}
