import { formatAddress, isAmong, parseAddress } from '../../base/address.js';
import { providerKindOf } from '../../catalog/providers.js';
import { credentialsOf } from '../../config/sandbox-env.js';
import type { Instance } from '../../config/types.js';
import { UsageError } from '../../base/errors.js';
import { compilePolicy } from '../../policy/openshell/compile.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import type { AccessPolicy } from '../../policy/model.js';
import { type CliFiles, cliFiles, cliVariables } from '../../sandbox/cli-files.js';
import type { SafetyLevel } from '../../base/levels.js';
import { type SandboxAgent, sandboxAgent } from './agent.js';
import { brokerOptions, untilBrokered, withoutB2c } from '../broker/route.js';
import { type Image, imageFor } from '../files/image.js';
import { loginWarnings } from './logins.js';
import type { SandboxOptions } from './options.js';
import { type Provider, providerOf } from '../files/providers.js';
import type { Choices, Remembered, Sandbox } from '../../sandbox/model.js';
import { ownSecretsOf } from '../../sandbox/declared.js';
import { resolveSandbox } from '../../sandbox/resolve.js';

export const HOME_INSIDE = '/sandbox';
export const CLI_FILES_INSIDE = `${HOME_INSIDE}/.b2c`;
/** The sandbox's dw.json among the generated files. Under its own name, git would ignore it. */
export const INSTANCE_FILE = 'instance.json';
export const PROJECT_INSIDE = `${HOME_INSIDE}/project`;
const MAX_VALUE_BYTES = 8192;

export interface Policy {
  text: string;
  document: PolicyDocument;
  edited: boolean;
}

/** The sandbox that a configuration and its options ask for. It holds no secret. */
export interface Wanted {
  sandbox: Sandbox;
  name: string;
  level: SafetyLevel;
  options: SandboxOptions;
  access: AccessPolicy;
  agent?: SandboxAgent;
  image: Image;
  providers: Provider[];
  env: Record<string, string>;
  policy: Policy;
  /** The policy that the configuration gives, even where an edited one is used. */
  generated: PolicyDocument;
  cliFiles: CliFiles;
  hosts: string[];
  warnings: string[];
}

/** OpenShell makes a placeholder only inside, so no other variable can hold one from the start. */
const needsPlaceholder = ([, value]: [string, string]): boolean => value.includes('${');

function placeholderWarnings({ declared }: Instance): string[] {
  return Object.entries(declared.env)
    .filter(needsPlaceholder)
    .map(
      ([name, value]) =>
        `OpenShell cannot put a login into ${name}. In the sandbox, run: export ${name}="${value}"`,
    );
}

function providersFor(
  instance: Instance,
  { id, policy }: Sandbox,
  { broker }: Partial<SandboxOptions>,
  agent?: SandboxAgent,
): Provider[] {
  const secrets = [...(broker ? [] : credentialsOf(instance)), ...ownSecretsOf(instance, policy.input)];
  const kinds = secrets
    .map(({ variable }) => providerKindOf(variable))
    .filter(({ variable }) => variable !== agent?.access.secretVariable);
  if (agent) kinds.push(providerKindOf(agent.access.secretVariable, agent.login.env));
  return kinds.map((kind) => providerOf(id.name, kind));
}

function environment(instance: Instance, sandbox: Sandbox): Record<string, string> {
  const env: Record<string, string> = {
    ...sandbox.env,
    ...Object.fromEntries(Object.entries(instance.declared.env).filter((entry) => !needsPlaceholder(entry))),
    ...cliVariables(CLI_FILES_INSIDE, instance),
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
export function wantedSandbox(
  instance: Instance,
  remembered: Remembered,
  choices: Choices,
  chosen: Omit<SandboxOptions, 'safetyLevel'>,
): Wanted {
  const logins = loginWarnings(instance, chosen);
  const extraHosts = chosen.allowHosts.map((host) => parseAddress(host, '--allow-host'));
  const agent = sandboxAgent(
    instance,
    chosen,
    choices.agent ? undefined : remembered.agreed?.model?.gatewayUrl,
  );
  const model = agent?.access;
  // A host that --remove-host has taken back is gone, even if this run also allows it.
  const allowHost = choices.allowHost?.filter((host) => isAmong(host, extraHosts));
  const sandbox = resolveSandbox(
    instance,
    { ...remembered, extraHosts },
    { ...choices, allowHost, backend: chosen.broker ? 'broker' : 'openshell', model },
  );
  const { name } = sandbox.id;
  const access = sandbox.policy;
  const { level } = access.input;
  const options = {
    safetyLevel: sandbox.levelSource ? level : undefined,
    ...chosen,
    customerData: sandbox.customerData,
  };
  const image = imageFor(options, agent);
  const providers = providersFor(instance, sandbox, chosen, agent);
  const compiled = compilePolicy(chosen.broker ? withoutB2c(access) : access, {
    providers: Object.fromEntries(providers.map((provider) => [provider.variable, provider.name])),
    b2cBinaries: image.b2cBinaries,
    agentBinaries: image.agentBinaries,
    ...(chosen.broker && brokerOptions(name, image)),
  });
  return {
    sandbox,
    name,
    level,
    options,
    access,
    agent,
    image,
    providers,
    env: { ...environment(instance, sandbox), ...agent?.environment },
    policy: { text: compiled.yaml, document: compiled.document, edited: false },
    generated: compiled.document,
    cliFiles: cliFiles(instance, chosen.broker ? untilBrokered(name, access.input) : access.input),
    hosts: [...new Set(access.addresses.map(formatAddress))],
    warnings: [
      ...sandbox.warnings,
      ...logins,
      ...placeholderWarnings(instance),
      ...image.warnings,
      ...compiled.warnings,
    ],
  };
}
