import { listInstanceNames, loadInstance } from '../../config/load.js';
import { sandboxName } from '../../config/sandbox-name.js';
import type { InstanceOptions } from '../../config/types.js';
import { type Failure, asFailure, attempt } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import { folderPath, readFolder } from '../files/folder.js';
import { rememberedSetup } from '../files/generate.js';
import type { SetupChoices } from '../wanted/options.js';
import { type Setup, setUp } from './setup.js';
import { SharedWork, mapSeveral } from '../apply/shared-work.js';
import { readAgreed } from '../records.js';
import { chooseLevel } from '../../sandbox/level.js';
import { loadGuardrails } from '../../config/guardrails/load.js';
import { projectDirectoryOf } from '../../config/variables.js';
import { AboveLimit } from '../../sandbox/limits.js';
import { resolveSandbox } from '../../sandbox/resolve.js';

const UNNAMED = '(default)';

export type FleetResult = { instance: string } & (
  | { outcome: 'done'; setup: Setup }
  | { outcome: 'skipped'; name: string }
  | { outcome: 'failed'; error: Failure }
);

/** Gives each instance a `Ui` that names it. Questions take turns, each with what was shown for it. */
function namingUis(terminal: Ui): (instance: string) => Ui {
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => T | Promise<T>): Promise<T> => {
    const result = turn.then(work);
    turn = result;
    return result;
  };
  return (instance) => ({
    step: (message) => void inTurn(() => terminal.step(`${instance}: ${message}`)),
    warn: (message) => void inTurn(() => terminal.warn(`${instance}: ${message}`)),
    show: (heading, lines) => void inTurn(() => terminal.show(`${instance}: ${heading}`, lines)),
    ask: (question) => inTurn(() => terminal.ask(`${instance}: ${question}`)),
  });
}

async function setUpOne(
  entry: string | undefined,
  flags: SetupChoices,
  ui: Ui,
  shared: SharedWork,
): Promise<FleetResult> {
  const instanceName = entry ?? UNNAMED;
  try {
    const instance = loadInstance({ ...flags, instance: entry });
    const name = sandboxName(instance);
    const { projectDirectory } = instance;
    const folder = readFolder(folderPath(projectDirectory, name));
    const { source } = chooseLevel(
      instance,
      rememberedSetup(readAgreed(projectDirectory, name), folder),
      flags,
    );
    // NONE is a fair default for the one instance in front of you, but not for a list that may hold production.
    if (!source) return { instance: instanceName, outcome: 'skipped', name };
    return { instance: instanceName, outcome: 'done', setup: await setUp(instance, flags, ui, shared) };
  } catch (error) {
    return { instance: instanceName, outcome: 'failed', error: asFailure(error) };
  }
}

/** The names of all instances, after `undefined` for a default one that has none. */
function entriesOf(flags: InstanceOptions): (string | undefined)[] {
  const names = listInstanceNames(flags);
  if (names.length === 0) return [undefined];
  try {
    const { name, settings } = loadInstance(flags);
    return name === undefined && settings.hostname ? [undefined, ...names] : names;
  } catch {
    // There is no default instance, or its fault will show when its turn comes.
    return names;
  }
}

/** Faulty guardrails, or a flag above any instance's limit, stop the whole run before it writes anything. */
function requireWithinLimits(entries: (string | undefined)[], flags: SetupChoices): void {
  if (loadGuardrails(projectDirectoryOf(flags)).ceilings.length === 0) return;
  for (const instance of entries) {
    const resolved = attempt(() => resolveSandbox(loadInstance({ ...flags, instance }), {}, flags));
    if (resolved instanceof AboveLimit)
      throw new AboveLimit(`${instance ?? UNNAMED}: ${resolved.message}`, resolved.hint);
  }
}

/** Sets up every instance, several at a time. One that fails stops no other. */
export function setUpAll(flags: SetupChoices, terminal: Ui): Promise<FleetResult[]> {
  const [shared, uiFor] = [new SharedWork(), namingUis(terminal)];
  const entries = entriesOf(flags);
  requireWithinLimits(entries, flags);
  return mapSeveral(entries, (name) => setUpOne(name, flags, uiFor(name ?? UNNAMED), shared));
}
