import { CA_VARIABLES } from '../base/host/trust.js';
import type { Confinement } from '../confine/confinement.js';

/** What describes the user's name, terminal and language, and nothing else. */
const INHERITED =
  /^(TERM|COLORTERM|NO_COLOR|LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;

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
