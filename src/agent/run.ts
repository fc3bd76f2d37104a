// `agent run`, on either back end. Only the chosen one is loaded.
import { UsageError } from '../base/errors.js';
import type { Ui } from '../base/ui.js';
import { loadInstance } from '../config/load.js';
import { sandboxName } from '../config/sandbox-name.js';
import type { Backend, StartChoices } from '../sandbox/backend.js';
import type { BackendName } from '../sandbox/model.js';
import { editedPolicyWarnings } from './unenforced.js';

const BACKENDS: Record<BackendName, () => Promise<Backend>> = {
  embedded: async () => (await import('../embedded/backend.js')).embedded,
  openshell: async () => (await import('../openshell/backend.js')).openshell,
};

/** Runs a command in a sandbox, and gives its exit code. */
export async function runCommand(
  words: readonly string[],
  { backend = 'embedded', ...choices }: StartChoices & { backend?: BackendName },
  ui: Ui,
): Promise<number> {
  if (choices.agent === undefined && choices.mcp)
    throw new UsageError('--mcp needs --agent, to know where to register the server.');
  if (choices.agent === undefined && words.length === 0)
    throw new UsageError('The command is missing.', 'Put it after --, or start a coding agent with --agent.');
  const instance = loadInstance(choices);
  if (backend === 'embedded') {
    const id = { project: instance.projectDirectory, name: sandboxName(instance, choices.name) };
    for (const warning of editedPolicyWarnings(id)) ui.warn(warning);
  }
  return (await BACKENDS[backend]()).start(words, instance, choices, ui);
}
