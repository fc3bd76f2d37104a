// The sandbox that the next run would get, in whichever back end.
import { strictest } from '../base/levels.js';
import { sandboxName } from '../config/sandbox-name.js';
import type { Instance } from '../config/types.js';
import { readAgreed } from '../openshell/records.js';
import { strictestMode } from '../sandbox/customer-data.js';
import { rememberedRun } from '../sandbox/last-run.js';
import type { Choices, Sandbox } from '../sandbox/model.js';
import { resolveSandbox } from '../sandbox/resolve.js';

/** Each back end remembers a level of its own. The stricter one counts here. */
export function previewSandbox(instance: Instance, choices: Choices): Sandbox {
  const agreed = readAgreed(instance.projectDirectory, sandboxName(instance, choices.name));
  const lastRun = rememberedRun(instance, choices);
  const level = strictest(lastRun.level, agreed?.options.safetyLevel);
  const customerData = strictestMode(lastRun.customerData, agreed?.options.customerData);
  return resolveSandbox(instance, { level, customerData }, choices);
}
