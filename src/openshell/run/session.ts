// Finds the sandbox that setup made for a project, and gets it ready for a command.
import { Failure, UsageError } from '../../base/errors.js';
import { shellCommand } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import { sandboxName } from '../../config/sandbox-name.js';
import type { Instance } from '../../config/types.js';
import { loadInstance } from '../../config/load.js';
import { configurationFlags, flagWords } from '../../config/repeat-flags.js';
import { claimLog } from '../../sandbox/logs.js';
import type { Choices } from '../../sandbox/model.js';
import { secretsOf } from '../wanted/agent.js';
import { revive } from '../apply/revive.js';
import { withSandboxLock } from '../apply/sandbox-lock.js';
import { OpenShell, type Sandbox } from '../gateway/client.js';
import { ownerLabels, requireOwner } from '../gateway/labels.js';
import { checkGateway } from '../gateway/preflight.js';
import { withNamedInstance } from '../named-instance.js';
import { listAgreed } from '../records.js';
import { knownOf } from '../status/known.js';

export interface Session {
  instance: Instance;
  client: OpenShell;
  /** As `checkGateway` gives it. */
  gatewayId: string;
  sandbox: Sandbox;
  /** The name of its audit log. */
  log: string;
  /** The command that applies the configuration to it. */
  setup: string;
}

/** `--name`, else the configured name, unless the instance's only sandbox has another. */
function chooseSandbox(choices: Choices, instance: Instance): { instance: Instance; name: string } {
  const name = sandboxName(instance, choices.name);
  if (choices.name) {
    const named = withNamedInstance(choices);
    const isLoaded = named.instance === choices.instance || named.instance === instance.name;
    return { instance: isLoaded ? instance : loadInstance(named), name };
  }
  const all = listAgreed(instance.projectDirectory).filter(({ removed }) => !removed);
  if (all.some((agreed) => agreed.name === name)) return { instance, name };
  const names = all.filter((agreed) => agreed.instance === instance.name).map((agreed) => agreed.name);
  if (names.length < 2) return { instance, name: names[0] ?? name };
  throw new UsageError(
    'This instance has several OpenShell sandboxes.',
    `Choose one with --name: ${names.sort().join(', ')}.`,
  );
}

/** Gives the sandbox, ready. A stopped one is started. */
export async function openSession(
  choices: Choices,
  ui: Ui,
  configured = loadInstance(choices),
): Promise<Session> {
  const { instance, name } = chooseSandbox(choices, configured);
  const project = instance.projectDirectory;
  const entry = flagWords({ instance: instance.name, name });
  const setup = shellCommand(['b2c', 'setup', 'openshell', ...entry, ...configurationFlags(choices)]);
  const missing = new UsageError(`There is no OpenShell sandbox named ${name}.`, `Create it with: ${setup}`);
  const known = knownOf(project, name);
  if (!known.isSetUp && !known.hasFolder) throw missing;

  const secrets = secretsOf(instance, undefined);
  const client = new OpenShell(known.place, secrets);
  const gatewayId = (await checkGateway(client)).id;
  const log = await claimLog({ project, name });
  const ours = async (): Promise<Sandbox> => {
    const found = await client.sandbox(name);
    if (!found) throw missing;
    requireOwner(found, ownerLabels(instance.settings), client.place);
    return found;
  };
  // The lock also waits out a setup that is under way.
  const sandbox = await withSandboxLock(name, ui, async () => {
    const found = await ours();
    if (found.phase === 'Ready') return found;
    if (found.phase === 'Deleting') throw new Failure(`The sandbox ${name} is being deleted.`);
    await revive(found, { client, log, secrets, ui });
    return ours();
  });
  return { instance, client, gatewayId, sandbox, log, setup };
}
