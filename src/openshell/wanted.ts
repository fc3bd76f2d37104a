import { formatAddress, parseAddress } from '../base/address.js';
import { credentialsOf, sandboxEnvironment } from '../config/sandbox-env.js';
import type { Instance } from '../config/types.js';
import { UsageError } from '../base/errors.js';
import { buildPolicy } from '../policy/access.js';
import { compilePolicy } from '../policy/openshell/compile.js';
import type { PolicyDocument } from '../policy/openshell/document.js';
import { policyInput } from '../sandbox/input.js';
import type { AccessPolicy } from '../policy/model.js';
import { safetyFile } from '../policy/safety-file.js';
import type { SafetyLevel } from '../base/levels.js';
import { type SandboxAgent, sandboxAgent } from './agent.js';
import { type Image, imageFor } from './files/image.js';
import { loginWarnings } from './logins.js';
import type { SandboxOptions } from './options.js';
import { type Provider, possibleProviders } from './files/providers.js';

export const HOME_INSIDE = '/sandbox';
export const SAFETY_FILE_INSIDE = `${HOME_INSIDE}/.b2c/safety.json`;
export const PROJECT_INSIDE = `${HOME_INSIDE}/project`;
const MAX_VALUE_BYTES = 8192;

export interface Policy {
  text: string;
  document: PolicyDocument;
  edited: boolean;
}

/** The sandbox that a configuration and its options ask for. It holds no secret. */
export interface Wanted {
  name: string;
  level: SafetyLevel;
  options: SandboxOptions;
  access: AccessPolicy;
  agent?: SandboxAgent;
  image: Image;
  providers: Provider[];
  env: Record<string, string>;
  policy: Policy;
  safety: string;
  hosts: string[];
  warnings: string[];
}

function environment(instance: Instance, level: SafetyLevel): Record<string, string> {
  const env: Record<string, string> = {
    ...sandboxEnvironment(instance, level),
    SFCC_SAFETY_CONFIG: SAFETY_FILE_INSIDE,
  };
  // OpenShell puts a secret into a Basic header raw, where Account Manager would decode its + and %.
  // In a form it encodes the secret, so this way suits every secret, and a rotation never needs a rebuild.
  if (instance.secrets.clientSecret && instance.settings.clientId) env.SFCC_CLIENT_AUTH_METHOD = 'body';
  for (const [variable, value] of Object.entries(env)) {
    if (/[\r\n\0]/.test(value) || Buffer.byteLength(value) > MAX_VALUE_BYTES) {
      throw new UsageError(
        `OpenShell cannot set ${variable}: it must be one line of at most ${MAX_VALUE_BYTES} bytes.`,
      );
    }
  }
  return env;
}

/** With the generated policy. `withEditedPolicy` puts another in its place. */
export function wantedSandbox(instance: Instance, name: string, options: SandboxOptions): Wanted {
  const logins = loginWarnings(instance);
  const level = options.safetyLevel ?? 'NONE';
  const extraHosts = options.allowHosts.map((host) => parseAddress(host, '--allow-host'));
  const agent = sandboxAgent(options);
  const model = agent && { secretVariable: agent.login.variable, endpoints: agent.endpoints };
  const access = buildPolicy(policyInput(instance, { level, extraHosts, model }));
  const image = imageFor(options, agent);
  const variables: string[] = credentialsOf(instance).map(({ variable }) => variable);
  if (agent) variables.push(agent.login.variable);
  const providers = possibleProviders(name).filter(({ variable }) => variables.includes(variable));
  const compiled = compilePolicy(access, {
    providers: Object.fromEntries(providers.map((provider) => [provider.variable, provider.name])),
    b2cBinaries: image.b2cBinaries,
    agentBinaries: image.agentBinaries,
  });
  return {
    name,
    level,
    options,
    access,
    agent,
    image,
    providers,
    env: { ...environment(instance, level), ...agent?.environment },
    policy: { text: compiled.yaml, document: compiled.document, edited: false },
    safety: safetyFile(access),
    hosts: [...new Set(access.addresses.map(formatAddress))],
    warnings: [...logins, ...image.warnings, ...access.warnings, ...compiled.warnings],
  };
}
