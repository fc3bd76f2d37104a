import type { Login } from '../catalog/operation.js';
import type { Instance } from '../config/types.js';
import type { PolicyInput } from '../policy/model.js';

/** The logins for which the configuration holds a whole credential. */
function loginsOf({ settings, secrets }: Instance): Login[] {
  const logins: Login[] = [];
  if (settings.clientId && secrets.clientSecret) logins.push('oauth');
  if (settings.username && secrets.password) logins.push('webdav');
  if (secrets.mrtApiKey) logins.push('mrt');
  return logins;
}

/** The embedded sandbox's logins. It can also sign in with a JWT key, which stays on the host. */
export function embeddedLogins(instance: Instance): Login[] {
  const logins = loginsOf(instance);
  const hasJwt = instance.settings.clientId && instance.keyFiles.jwtKey;
  return hasJwt && !logins.includes('oauth') ? ['oauth', ...logins] : logins;
}

export function policyInput(
  instance: Instance,
  choices: Pick<PolicyInput, 'level' | 'extraHosts' | 'model'> & { logins?: Login[] },
): PolicyInput {
  const { level, extraHosts, model, logins = loginsOf(instance) } = choices;
  const { confirm, rules } = instance.safety;
  return { settings: instance.settings, logins, level, confirm, rules, extraHosts, model };
}
