// `agent run --backend openshell`. It changes nothing of what the sandbox may do: that is setup's job.
import { formatAddress } from '../../base/address.js';
import { Failure, UsageError } from '../../base/errors.js';
import { shellCommand } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import type { Instance } from '../../config/types.js';
import { flagWords } from '../../config/repeat-flags.js';
import type { StartChoices } from '../../sandbox/backend.js';
import { passedVariables } from '../../sandbox/passed-variables.js';
import { secretsOf } from '../wanted/agent.js';
import { requireAgreed, requireLocalGateway } from '../broker/checks.js';
import * as edits from '../files/edited-policy.js';
import { folderPath, readFolder } from '../files/folder.js';
import { wantedFor } from '../files/generate.js';
import { networkDiff, equalNetwork } from '../gateway/live-policy.js';
import { checkGateway } from '../gateway/preflight.js';
import { requireManualApproval, requireOwnPolicy } from '../gateway/enforcement.js';
import { describeUnloaded, storedPolicy } from '../gateway/read-policy.js';
import { whileFollowing } from '../logs/follow.js';
import { readAgreed } from '../records.js';
import type { Wanted } from '../wanted/wanted.js';
import { type Command, execute } from './exec.js';
import { whilePublishing } from './publish.js';
import { type Session, openSession } from './session.js';

/** The setup command, with those flags of this run that only setup can grant. */
function setupWith({ setup }: Session, choices: StartChoices): string {
  const { safetyLevel, customerData, allowHost = [], agent, mcp } = choices;
  const flags = [
    ...flagWords({ safetyLevel, customerData, allowHost: allowHost.map(formatAddress), agent }),
    ...(mcp ? ['--mcp'] : []),
  ];
  return `${setup} ${shellCommand(flags)}`.trimEnd();
}

/** Refuses a sandbox that can do more than the configuration allows now, or less than a flag asks for. */
async function requireWantedPolicy(
  session: Session,
  wanted: Wanted,
  choices: StartChoices,
  ui: Ui,
): Promise<void> {
  const { client, sandbox } = session;
  const fix = `To apply the configuration, run: ${setupWith(session, choices)}`;
  const refusal = (problem: string): Failure =>
    new Failure(`The sandbox ${sandbox.name} ${problem}. Nothing was run.`, fix);
  requireOwnPolicy(sandbox);
  await requireManualApproval(client, sandbox.name, ui);
  const { policy, unloaded } = await storedPolicy(client, sandbox);
  if (unloaded) throw refusal(describeUnloaded(unloaded));
  if (!policy) throw refusal('has a policy that cannot be read');
  if (equalNetwork(policy, wanted.policy.document)) return;
  const { widened, narrowed } = networkDiff(policy, wanted.policy.document);
  if (narrowed.length > 0) throw refusal(`can do more than the configuration allows at ${wanted.level}`);
  if (widened.length === 0) return;
  if (choices.safetyLevel ?? choices.customerData ?? choices.allowHost)
    throw refusal('cannot do all that the flags ask for');
  ui.warn(`The sandbox ${sandbox.name} can do less than the configuration allows. ${fix}`);
}

/** Runs a command, or the coding agent, in the sandbox that setup made. Gives its exit code. */
export async function start(
  words: readonly string[],
  configured: Instance,
  choices: StartChoices,
  ui: Ui,
): Promise<number> {
  if (choices.read)
    throw new UsageError(
      '--read does not work with --backend openshell, which sees no file of this machine.',
      'To copy the project in, run its setup again with --upload.',
    );
  const session = await openSession(choices, ui, configured);
  const { instance, client, sandbox, log } = session;
  const { name } = sandbox;
  const folder = readFolder(folderPath(instance.projectDirectory, name));
  const agreed = readAgreed(instance.projectDirectory, name);
  const installed = agreed?.options ?? folder.options;
  if ((choices.agent && choices.agent !== installed?.agent) || (choices.mcp && !installed?.mcp)) {
    throw new UsageError(
      `The sandbox ${name} was not set up for that agent or MCP server.`,
      `Rebuild it with: ${setupWith(session, choices)} --recreate`,
    );
  }
  const wanted = wantedFor(instance, name, { ...choices, agent: undefined }, folder, edits);
  const secrets = [...instance.knownSecrets, ...secretsOf(instance, wanted.agent).map(({ value }) => value)];
  const passed = passedVariables(choices.env ?? [], secrets, (message) => ui.warn(message));
  await requireWantedPolicy(session, wanted, choices, ui);

  const { broker } = wanted.options;
  if (broker) {
    requireLocalGateway(wanted, await checkGateway(client));
    requireAgreed(
      instance,
      wanted,
      agreed,
      `To apply the configuration, run: ${setupWith(session, choices)}`,
    );
  }

  const isForAgent = choices.agent && wanted.agent && (words[0]?.startsWith('-') ?? true);
  const command = {
    words: isForAgent ? [wanted.agent?.program ?? '', ...words] : words,
    // A sandbox's own variables are fixed when it is created, and its level can change later.
    env: { ...passed, SFCC_SAFETY_LEVEL: agreed?.input.level ?? wanted.level },
  };
  return whileFollowing({ place: client.place, name, log }, ui, (signal) =>
    whilePublishing(session, choices.publish ?? [], async () => {
      const run = (given: Command): Promise<number> => execute(session, { ...given, signal });
      if (!broker) return run(command);
      return (await import('../broker/broker.js')).withBroker(session, { wanted, command, choices, ui }, run);
    }),
  );
}
