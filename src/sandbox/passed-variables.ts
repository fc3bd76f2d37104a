import { UsageError } from '../base/errors.js';
import { CA_VARIABLES } from '../base/host/trust.js';
import { MIN_SECRET_BYTES, withoutUrlLogins } from '../base/redaction.js';
import { isVariableName } from '../base/text.js';

const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;

/** The variables of the host that `--env` names. None may hold a secret of the configuration. */
export function passedVariables(
  names: readonly string[],
  secrets: readonly string[],
  warn: (message: string) => void,
): Record<string, string> {
  const passed: Record<string, string> = {};
  for (const name of names) {
    if (!isVariableName(name)) {
      const [bare] = name.split('=');
      throw new UsageError(
        `--env takes the name of a variable, without a value: "${bare}${bare === name ? '' : '=…'}".`,
        'Set the variable in your shell, as in: NAME=value b2c agent run --env NAME -- …',
      );
    }
    const value = process.env[name];
    if (
      secrets.some(
        (secret) => value === secret || (secret.length >= MIN_SECRET_BYTES && value?.includes(secret)),
      )
    ) {
      throw new UsageError(
        `--env ${name}: it holds a secret of your configuration, and no secret enters the sandbox.`,
        "The command gets a placeholder in each secret's own variable, such as SFCC_PASSWORD.",
      );
    }
    if (value === undefined) warn(`--env ${name}: it is not set.`);
    else if (CA_VARIABLES.includes(name) || PROXY_VARIABLE.test(name))
      warn(`--env ${name}: the sandbox sets it itself.`);
    else if (/proxy/i.test(name) && withoutUrlLogins(value) !== value)
      warn(`--env ${name}: it holds a proxy's login, which stays outside the sandbox.`);
    else passed[name] = value;
  }
  return passed;
}
