// The `changes` commands hide what a masked sandbox did not see, as their output often goes back to an agent.
import { randomBytes } from 'node:crypto';
import { unlessThrown } from '../../base/errors.js';
import { realPath } from '../../base/host/paths.js';
import { loadInstance } from '../../config/load.js';
import { sandboxName } from '../../config/sandbox-name.js';
import type { Masker } from '../../masking/job.js';
import { createMasker } from '../../masking/masker.js';
import { runsOf } from '../../sandbox/last-run.js';
import type { LogFlags } from '../chosen-log.js';

/** Where the embedded sandbox's key is at hand, the masks are those that the agent saw. */
export function maskerFor(flags: LogFlags): Masker {
  const instance = unlessThrown(() => loadInstance(flags));
  if (!instance) return createMasker(randomBytes(32));
  const runs = runsOf(realPath(instance.projectDirectory) ?? instance.projectDirectory);
  const last = runs?.sandboxes.find(({ name }) => name === sandboxName(instance, flags.name));
  const mask = instance.guardrails.files.flatMap(({ content }) => content.customerFields?.mask ?? []);
  const fields = last?.input.customerData?.fields ?? { mask, keep: [] };
  return createMasker(last?.key ? Buffer.from(last.key, 'hex') : randomBytes(32), fields);
}
