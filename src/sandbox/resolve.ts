// The one place that says what a sandbox may do. It reads and writes nothing.
import { distinctAddresses } from '../base/address.js';
import { configuredCredentials, sandboxEnvironment } from '../config/sandbox-env.js';
import { sandboxName } from '../config/sandbox-name.js';
import type { Instance } from '../config/types.js';
import { buildPolicy } from '../policy/access.js';
import type { PolicyInput } from '../policy/model.js';
import { chooseCustomerData } from './customer-data.js';
import { refuseStrayModel } from './declared.js';
import { chooseLevel } from './level.js';
import type { BackendChoices, Remembered, Sandbox } from './model.js';
import { unrequestedChanges } from './trust.js';
import { appliesTo, hostLimit, limitRules } from '../policy/limits/ceilings.js';
import { limitedHosts, limitedLevel, limitedOwnHosts, undoLimits } from './limits.js';
import { isForCliOnly } from '../policy/rules.js';
import { idlePatternWarnings, loosenedLimits, unlimitedWarnings } from './limit-notices.js';

/** The logins for which the configuration holds a whole credential. Only our own proxy can sign with a JWT key. */
function loginsOf(config: Instance, { backend }: BackendChoices): string[] {
  const signsJwt = backend !== 'openshell' && config.settings.clientId && config.keyFiles.jwtKey;
  const logins = configuredCredentials(config).map(({ login }) => login);
  return signsJwt ? [...new Set(['oauth', ...logins])] : logins;
}

export function resolveSandbox(config: Instance, remembered: Remembered, choices: BackendChoices): Sandbox {
  const warnings: string[] = [];
  const ceilings = config.guardrails.ceilings.filter((ceiling) => appliesTo(ceiling, config.knownAs));
  ceilings.push(...undoLimits(ceilings, choices, warnings));
  const { level, source, ...chosen } = limitedLevel(
    chooseLevel(config, remembered, choices),
    ceilings,
    choices,
  );
  warnings.push(...chosen.warnings);
  const customerData = chooseCustomerData(config, ceilings, remembered, choices);
  const hosts = distinctAddresses([...(remembered.extraHosts ?? []), ...(choices.allowHost ?? [])]);
  const input: PolicyInput = {
    settings: config.settings,
    logins: loginsOf(config, choices),
    level,
    confirm: config.safety.confirm,
    // The network cannot see a command, so a limit on one goes to the official CLI like any rule.
    rules: [
      ...limitRules(ceilings)
        .map(({ rule }) => rule)
        .filter(isForCliOnly),
      ...config.safety.rules,
    ],
    extraHosts: limitedHosts(hosts, ceilings, choices, warnings),
    ownHosts: limitedOwnHosts(config.declared.hosts, ceilings, warnings),
    asks: config.declared.asks.flatMap(({ host, lines }) => (hostLimit(ceilings, host) ? [] : lines)),
    model: choices.model,
    customerData: customerData.input,
    ceilings,
    otherCeilings: config.guardrails.ceilings.filter((ceiling) => !ceilings.includes(ceiling)),
  };
  refuseStrayModel(input);
  const policy = buildPolicy(input);
  warnings.push(...idlePatternWarnings(config), ...(choices.backend ? unlimitedWarnings(config, input) : []));
  return {
    id: { project: config.projectDirectory, name: sandboxName(config, choices.name) },
    policy,
    levelSource: source,
    customerData: customerData.mode,
    env: sandboxEnvironment(config, level),
    questions: [
      ...loosenedLimits(remembered, config),
      ...unrequestedChanges(remembered.agreed, input, choices, config.packageJsonHosts),
    ],
    warnings: [...config.warnings, ...warnings, ...customerData.warnings, ...policy.warnings],
  };
}
