// The embedded sandbox between its runs: it is a home, a key, and what it last ran with.
import { Failure, attempt } from '../base/errors.js';
import { removeFolder } from '../base/host/folders.js';
import { entryAt, realPath } from '../base/host/paths.js';
import type { Instance, Settings } from '../config/types.js';
import {
  type Backend,
  type Inventory,
  type RemovalStep,
  type SandboxStatus,
  type Trace,
  instanceFor,
} from '../sandbox/backend.js';
import { forgetKey, runsOf } from '../sandbox/last-run.js';
import { homePath } from './home.js';
import { planRun } from './plan.js';
import { privateStoreOf } from './toolchains/pnpm.js';
import { runningIn } from './project/stubs.js';

const identityOf = ({ hostname, webdavHostname, clientId, mrtProject }: Settings): string =>
  hostname ?? webdavHostname ?? `${clientId} ${mrtProject}`;

function traces(project: string, instances: Instance[]): Trace[] {
  return (runsOf(realPath(project) ?? project)?.sandboxes ?? []).map(({ name, input, key }) => ({
    backend: 'embedded',
    name,
    exists: key !== undefined,
    level: input.level,
    instance: instanceFor(name, instances, (settings) => identityOf(settings) === identityOf(input.settings)),
  }));
}

function existing({ traces }: Inventory, names: string[]): Trace[] {
  return traces.filter(
    ({ backend, name, exists }) => backend === 'embedded' && exists && names.includes(name),
  );
}

/** Each run reads the configuration anew, so nothing can be stale. But the next one may have a question. */
function notesOn({ name, instance }: Trace, { choices }: Inventory): string[] {
  if (!instance) return ['Its instance is not in the configuration.'];
  const next = attempt(() => planRun({ ...choices, agent: undefined, name, instance: instance.name }));
  if (next instanceof Failure) return [`The next run will fail: ${next.message}`];
  return next.sandbox.questions.map((question) => `The next run will ask: ${question}.`);
}

function status(names: string[], inventory: Inventory): SandboxStatus[] {
  return existing(inventory, names).map((trace) => ({
    name: trace.name,
    kind: 'embedded',
    instance: trace.instance?.name,
    state: 'Ready',
    safetyLevel: trace.level,
    drift: [],
    notes: notesOn(trace, inventory),
  }));
}

function removal(name: string, inventory: Inventory): RemovalStep[] {
  if (inventory.choices.forget) return [];
  const project = realPath(inventory.project) ?? inventory.project;
  const home = homePath(project, name);
  const steps: RemovalStep[] = [];
  if (entryAt(home)) {
    steps.push({
      kind: 'delete-home',
      subject: home,
      what: `Delete the embedded sandbox's home, ${home}`,
      run: () => [home, privateStoreOf(home)].forEach(removeFolder),
    });
  }
  if (existing(inventory, [name]).length > 0) {
    const what = "Forget the key to the embedded sandbox's tokens";
    steps.push({ kind: 'forget-key', subject: name, what, run: () => forgetKey(project, name) });
  }
  const running = runningIn(project);
  if (steps.length === 0 || running.length === 0) return steps;
  throw new Failure(
    `\`b2c agent run\` is at work in this project (process ${running.join(', ')}), and may be using ${name}.`,
    'Let it end, and run this again. Nothing was removed.',
  );
}

export const embedded: Backend = {
  start: async (...args) => (await import('./start.js')).start(...args),
  traces,
  status,
  removal,
};
