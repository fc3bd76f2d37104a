// The one way from a brokered sandbox to B2C: a few ports of this machine, which OpenShell passes on unread.
import { sha256 } from '../../base/host/records.js';
import type { AccessPolicy, PolicyInput } from '../../policy/model.js';
import type { CompileOptions } from '../../policy/openshell/compile.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import type { Image } from '../files/image.js';

/** OpenShell's name for the machine of its gateway. */
export const BROKER_HOST = 'host.openshell.internal';
const BROKER_RULE = 'b2c_broker';

/** Below the ports that systems hand out, and clear of well-known servers: the sandbox can reach whatever listens here. */
const FIRST_PORT = 28_100;
const BLOCKS = 100;
/** Each run takes one, so this many can share a sandbox. */
const PORTS_IN_BLOCK = 16;

export function brokerPorts(sandbox: string): number[] {
  const first = FIRST_PORT + (parseInt(sha256(sandbox).slice(0, 8), 16) % BLOCKS) * PORTS_IN_BLOCK;
  return Array.from({ length: PORTS_IN_BLOCK }, (_, index) => first + index);
}

/** What is left for OpenShell to enforce. */
export function withoutB2c(policy: AccessPolicy): AccessPolicy {
  return { ...policy, addresses: policy.addresses.filter(({ kind }) => kind !== 'b2c') };
}

/**
 * What the official CLI goes by unless a run brings the broker, and files of its own. It refuses every command and
 * quotes the pattern, which is the only way to tell the user why. Left alone, it would wait for a browser login.
 */
export function untilBrokered(sandbox: string, input: PolicyInput): PolicyInput {
  const why = `no broker runs. On the host run: b2c agent run --backend openshell --name ${sandbox} -- COMMAND`;
  return { ...input, rules: [{ command: `{*,${why}}`, action: 'block' }] };
}

/** All connections of a run pass the relay inside, so its Node is the program that reaches the broker and the model. */
export function brokerOptions(
  sandbox: string,
  { b2cBinaries, agentBinaries }: Image,
): Partial<CompileOptions> {
  const rule = {
    name: BROKER_RULE,
    binaries: b2cBinaries.map((path) => ({ path })),
    endpoints: [{ host: BROKER_HOST, ports: brokerPorts(sandbox), tls: 'skip' }],
  };
  return {
    agentBinaries: [...agentBinaries, ...b2cBinaries],
    ownRule: {
      rule,
      comment:
        'The only way to B2C: the broker of `b2c agent run --backend openshell`, which enforces the level.',
    },
  };
}

export function isBrokered(policy: PolicyDocument): boolean {
  return policy.network_policies?.[BROKER_RULE] !== undefined;
}
