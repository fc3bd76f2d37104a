// All that can be settled, or refused, before anything starts.
import { resolve } from 'node:path';
import { loadInstance } from '../config/load.js';
import { credentialsOf } from '../config/sandbox-env.js';
import type { Instance } from '../config/types.js';
import { UsageError } from '../base/errors.js';
import { realPath } from '../base/host/paths.js';
import type { AccessPolicy, ModelAccess } from '../policy/model.js';
import { passedVariables } from '../sandbox/passed-variables.js';
import { rememberedRun } from '../sandbox/last-run.js';
import type { UpstreamOptions } from '../proxy/upstream.js';
import type { HostSecrets } from '../proxy/secrets/credentials.js';
import { clientIdentity, jwtKey } from '../proxy/secrets/keys.js';
import type { StartChoices } from '../sandbox/backend.js';
import type { Sandbox } from '../sandbox/model.js';
import { ownSecretsOf } from '../sandbox/declared.js';
import { resolveSandbox } from '../sandbox/resolve.js';

export interface EmbeddedChoices extends StartChoices {
  /** A coding agent's model API, whose key gets a placeholder like any secret, and the agent's settings. */
  model?: {
    access: ModelAccess;
    key: string;
    environment: Record<string, string>;
    homeFiles: Record<string, string>;
  };
}

export interface RunPlan {
  sandbox: Sandbox;
  name: string;
  /** Without links. */
  project: string;
  instance: Instance;
  policy: AccessPolicy;
  secrets: HostSecrets;
  upstream: UpstreamOptions;
  passed: Record<string, string>;
  readable: string[];
  /** What needs the user's consent. */
  changes: string[];
  warnings: string[];
}

function existing(path: string, flag: string): string {
  const real = realPath(resolve(path));
  if (real === undefined) throw new UsageError(`${flag}: ${path} does not exist.`);
  return real;
}

export function planRun(options: EmbeddedChoices, instance = loadInstance(options)): RunPlan {
  const project = existing(instance.projectDirectory, '--project-directory');
  const { model, upstreamTimeout } = options;
  const choices = { ...options, backend: 'embedded' as const, model: model?.access };
  const sandbox = resolveSandbox(instance, rememberedRun(instance, options), choices);
  const { policy } = sandbox;
  const warnings = [...sandbox.warnings];
  if (policy.input.logins.length === 0)
    warnings.push(`No B2C credential is configured in ${project}, so no B2C host is reachable.`);

  const values: Record<string, string> = Object.fromEntries(
    credentialsOf(instance).map(({ variable, value }) => [variable, value]),
  );
  for (const { variable, value } of ownSecretsOf(instance, policy.input)) {
    if (value) values[variable] = value;
    else warnings.push(`${variable} is not set, so its host is open without a secret.`);
  }
  if (model) values[model.access.secretVariable] = model.key;
  const secrets = { values, jwtKey: jwtKey(instance) };

  const known = [...instance.knownSecrets, ...Object.values(values)];
  const passed = passedVariables(options.env ?? [], known, (message) => warnings.push(message));
  return {
    sandbox,
    name: sandbox.id.name,
    project,
    instance,
    policy,
    secrets,
    upstream: { identity: clientIdentity(instance), silenceMs: upstreamTimeout && upstreamTimeout * 1000 },
    passed,
    readable: (options.read ?? []).map((path) => existing(path, '--read')),
    changes: sandbox.questions,
    warnings,
  };
}
