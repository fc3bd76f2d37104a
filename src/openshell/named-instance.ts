import type { InstanceOptions } from '../config/types.js';
import { projectDirectoryOf } from '../config/variables.js';
import { readAgreed } from './records.js';

/** Without `--instance`, `--name` means the instance that setup made that sandbox for. */
export function withNamedInstance<Flags extends InstanceOptions & { name?: string }>(flags: Flags): Flags {
  if (!flags.name || flags.instance) return flags;
  const agreed = readAgreed(projectDirectoryOf(flags), flags.name);
  return agreed?.instance && !agreed.removed ? { ...flags, instance: agreed.instance } : flags;
}
