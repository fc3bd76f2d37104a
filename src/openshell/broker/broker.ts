// The broker: our proxy on the host, as a sandbox's only way to B2C, for as long as one command runs.
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { openLog } from '../../audit/log.js';
import { formatHost } from '../../base/address.js';
import { debug, hideFromDebug } from '../../base/debug.js';
import { CA_VARIABLES } from '../../base/host/trust.js';
import type { Ui } from '../../base/ui.js';
import { credentialsOf } from '../../config/sandbox-env.js';
import { sandboxFlags } from '../../config/repeat-flags.js';
import { createProxy } from '../../proxy/proxy.js';
import { clientIdentity, jwtKey } from '../../proxy/secrets/keys.js';
import type { StartChoices } from '../../sandbox/backend.js';
import { cliFiles, cliVariables } from '../../sandbox/cli-files.js';
import { readApplied } from '../records.js';
import type { Command } from '../run/exec.js';
import type { Session } from '../run/session.js';
import type { Wanted } from '../wanted/wanted.js';
import { brokerAddress, listenForSandbox } from './listener.js';
import { BROKER_HOST, brokerPorts } from './route.js';

/** What inside/broker-relay.ts is told. */
export interface RelaySettings {
  /** `HOST:PORT`, as the sandbox names the broker. */
  broker: string;
  token: string;
  /** The hosts that are reached through the broker, as a URL has them. */
  hosts: string[];
  certificate: string;
  caVariables: readonly string[];
  /** The official CLI's files, and the variables that lead to them from their folder. */
  files: Record<string, string>;
  fileVariables: Record<string, string>;
  /** What to say if the broker cannot be reached. */
  advice: string;
}

/** The command as a child of the relay. The relay and its token travel in variables, and so in no argument list. */
function behindRelay({ words, env }: Command, { image }: Wanted, settings: RelaySettings): Command {
  // The policy opens the broker to this program. The user's own image has its Node on the PATH.
  const [node = 'node'] = image.build ? image.b2cBinaries : [];
  const relay = readFileSync(new URL('broker-relay.cjs', import.meta.url), 'utf8');
  return {
    words: [node, '--no-warnings', '--eval', 'eval(process.env.B2C_BROKER_RELAY)', '--', ...words],
    env: { ...env, B2C_BROKER_RELAY: relay, B2C_BROKER_SETTINGS: JSON.stringify(settings) },
  };
}

/** Gives `run` the command in the form that reaches the broker, and ends the broker when that has ended. */
export async function withBroker(
  { instance, sandbox, gatewayId, log: logName }: Session,
  { wanted, command, choices, ui }: { wanted: Wanted; command: Command; choices: StartChoices; ui: Ui },
  run: (command: Command) => Promise<number>,
): Promise<number> {
  const policy = {
    ...wanted.access,
    addresses: wanted.access.addresses.filter(({ kind }) => kind === 'b2c'),
  };
  const values = Object.fromEntries(credentialsOf(instance).map(({ variable, value }) => [variable, value]));
  const secrets = { values, jwtKey: jwtKey(instance) };
  const upstream = {
    identity: clientIdentity(instance),
    silenceMs: choices.upstreamTimeout && choices.upstreamTimeout * 1000,
  };
  const address = await brokerAddress(sandbox.id);
  const log = await openLog(logName);
  const proxy = createProxy({
    sandbox: wanted.sandbox.id,
    policy,
    secrets,
    // The salt stays in the state folder and goes with the sandbox, so sealed tokens last just as long.
    key: createHmac('sha256', readApplied(gatewayId, sandbox.name).salt)
      .update(`broker ${sandbox.id}`)
      .digest(),
    log,
    source: 'agent-run',
    upstream,
    confirmSeconds: choices.confirmTimeout,
    // Either flag finds the sandbox here, but the command that undoes the run needs both.
    choices: {
      undo: choices.undo,
      flags: sandboxFlags({ ...choices, name: sandbox.name, instance: instance.name }),
    },
    ui,
  });
  const { listener, certificate } = await proxy.listen();
  let exitCode: number | undefined;
  try {
    const { port, token, close } = await listenForSandbox(address, brokerPorts(sandbox.name), (socket) =>
      listener.accept(socket),
    );
    hideFromDebug([token]);
    debug('broker', () => `listening on ${formatHost(address)}:${port}`);
    const settings = {
      broker: `${BROKER_HOST}:${port}`,
      token,
      hosts: policy.services.flatMap(({ addresses }) => addresses.map(({ host }) => formatHost(host))),
      certificate,
      caVariables: CA_VARIABLES,
      files: cliFiles(instance, policy.input),
      fileVariables: cliVariables('.', instance),
      advice: `It listens on ${formatHost(address)}:${port}. Let your firewall admit containers there, or name another address in B2C_BROKER_ADDRESS.`,
    };
    const env = { ...command.env, ...wanted.sandbox.env, ...proxy.placeholders };
    exitCode = await run(behindRelay({ ...command, env }, wanted, settings)).finally(close);
    return exitCode;
  } finally {
    listener.close();
    await proxy
      .close()
      .then(() => log.close())
      .catch((error: Error) => ui.warn(error.message));
    proxy.showSummary({ unlessIdle: exitCode === undefined });
  }
}
