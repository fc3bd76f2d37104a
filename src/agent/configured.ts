// The project's instances, read so that a fault in one hides neither the others nor the sandboxes.
import { listInstanceNames, loadInstance } from '../config/load.js';
import type { Instance, InstanceOptions } from '../config/types.js';
import { Failure, attempt } from '../base/errors.js';
import { agentKeys } from '../openshell/agent.js';
import type { Secret } from '../openshell/gateway/programs.js';

export interface Configured {
  /** The instance that the flags choose, or why there is none. */
  chosen: Instance | Failure;
  /** Every instance that can be read, the chosen one first. */
  instances: Instance[];
  /** Why the entry of this name cannot be read. Without a name, why no entry can. */
  faultOf(name: string | undefined): Failure | undefined;
  faults: Failure[];
  /** To keep from child processes and out of messages. */
  secrets: Secret[];
}

export function readConfigured(flags: InstanceOptions): Configured {
  const chosen = attempt(() => loadInstance(flags));
  const listed = attempt(() => listInstanceNames(flags));
  // Another server would replace the hostname of every entry.
  const names = listed instanceof Failure || flags.server ? [] : listed;
  const entries = new Map(
    names.map((instance) => [instance, attempt(() => loadInstance({ ...flags, instance }))]),
  );
  const readable = [chosen, ...entries.values()].filter(
    (each): each is Instance => !(each instanceof Failure),
  );
  const instances = readable.filter(({ name }, index) => index === 0 || name !== readable[0]?.name);
  const values = new Set(instances.flatMap(({ knownSecrets }) => knownSecrets));
  return {
    chosen,
    instances,
    faultOf(name) {
      if (listed instanceof Failure) return listed;
      if (name === undefined && flags.instance) return undefined;
      const entry = name === undefined ? chosen : entries.get(name);
      return entry instanceof Failure ? entry : undefined;
    },
    faults: [...entries.values()].filter((entry) => entry instanceof Failure),
    secrets: [...agentKeys(), ...[...values].map((value) => ({ variable: 'secret', value }))],
  };
}
