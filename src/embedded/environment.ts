import { UsageError } from '../base/errors.js';
import { CA_VARIABLES } from '../base/host/trust.js';
import { MIN_SECRET_BYTES, withoutUrlLogins } from '../base/redaction.js';
import { isVariableName } from '../base/text.js';
import type { Confinement } from '../confine/confinement.js';

/** What describes the user's name, terminal and language, and nothing else. */
const INHERITED =
  /^(TERM|COLORTERM|NO_COLOR|LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;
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

/** The files that make clients trust the run's authority. wget has no variable for that. */
export function trustFiles(certificate: string): Confinement['files'] {
  return { 'ca.pem': certificate, wgetrc: (folder) => `ca_certificate = ${folder}/ca.pem\n` };
}

/** The whole environment of the command, but for the proxy's address. `own` outranks what is passed. */
export function commandEnvironment(
  { passed, own }: Record<'passed' | 'own', Record<string, string>>,
  filesFolder: string,
): Record<string, string> {
  const inherited = Object.entries(process.env).flatMap(([name, value = '']) =>
    INHERITED.test(name) ? [[name, value] as const] : [],
  );
  return {
    ...Object.fromEntries(inherited),
    ...passed,
    ...own,
    ...Object.fromEntries(CA_VARIABLES.map((name) => [name, `${filesFolder}/ca.pem`])),
    // It outranks a `cafile` in npm's settings, as companies have it, which in turn outranks Node's variable.
    NPM_CONFIG_CAFILE: `${filesFolder}/ca.pem`,
    WGETRC: `${filesFolder}/wgetrc`,
  };
}

/** Puts a secret's placeholder for each `${NAME}` in the values. */
export function withPlaceholders(
  env: Record<string, string>,
  placeholders: Record<string, string>,
): Record<string, string> {
  const fill = (value: string): string =>
    value.replace(/\$\{(\w+)\}/g, (_, name: string) => placeholders[name] ?? '');
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)]));
}
