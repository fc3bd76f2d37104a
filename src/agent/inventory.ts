// Which sandboxes a project may have, by what is on this machine. Only a gateway can say which of them exist.
import { Failure, UsageError, attempt } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { listInstanceNames, loadInstance } from '../config/load.js';
import { sandboxName } from '../config/sandbox-name.js';
import { findSources } from '../config/sources.js';
import type { Instance } from '../config/types.js';
import { projectDirectoryOf } from '../config/variables.js';
import { embedded } from '../embedded/backend.js';
import { openshell } from '../openshell/backend.js';
import type { Backend, Inventory, ManageChoices, Trace } from '../sandbox/backend.js';

export const BACKENDS: Backend[] = [openshell, embedded];

/** Every instance of the configuration, from one reading of its files. */
export function readInstances(choices: ManageChoices): Omit<Inventory, 'project' | 'traces'> {
  const sources = attempt(() => findSources(choices));
  const load = (instance: string | undefined): Instance | Failure =>
    sources instanceof Failure ? sources : attempt(() => loadInstance({ ...choices, instance }, sources));
  const chosen = load(choices.instance);
  const instances = chosen instanceof Failure ? [] : [chosen];
  const faults = new Map<string, Failure>();
  const names = sources instanceof Failure ? sources : attempt(() => listInstanceNames(choices, sources));
  if (names instanceof Failure) return { choices, chosen, instances, faults, unreadable: names };
  // Another server would replace the hostname of every entry.
  for (const name of choices.server ? [] : names) {
    if (name === instances[0]?.name) continue;
    const entry = load(name);
    if (entry instanceof Failure) faults.set(name, entry);
    else instances.push(entry);
  }
  return { choices, chosen, instances, faults };
}

export function takeInventory(choices: ManageChoices): Inventory {
  const project = projectDirectoryOf(choices);
  const configured = readInstances(choices);
  const traces = BACKENDS.flatMap((backend) => backend.traces(project, configured.instances));
  return { ...configured, project, traces };
}

export function namesOf(traces: readonly { name: string }[]): string[] {
  return [...new Set(traces.map(({ name }) => name))].sort();
}

/** The sandboxes of the instance that the flags choose. Its entry may have left dw.json. */
export function ofChosenInstance({ traces, chosen, choices }: Inventory): Trace[] {
  if (!(chosen instanceof Failure)) return traces.filter(({ instance }) => instance === chosen);
  const asked = choices.instance;
  const usualName = asked && sandboxName({ name: asked, settings: {} });
  const orphans = traces.filter(({ name, entry }) => (entry ? entry === asked : name === usualName));
  if (orphans.length === 0) throw chosen;
  return orphans;
}

export function noSuchSandbox(name: string, { traces }: Inventory): UsageError {
  const names = namesOf(traces.filter(({ exists }) => exists));
  return new UsageError(
    `This project has no sandbox named ${name}.`,
    names.length > 0
      ? didYouMean(name, names)
      : 'Run this in its project, or name that with --project-directory.',
  );
}
