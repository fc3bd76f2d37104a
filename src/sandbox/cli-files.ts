// The files that make the official CLI, and npm, behave inside a sandbox as they do outside.
import { kebabCase } from '../base/text.js';
import type { Instance } from '../config/types.js';
import type { PolicyInput } from '../policy/model.js';
import { instanceRules, safetyFile } from '../policy/safety-file.js';

export type CliFiles = Record<'dw.json' | 'safety.json', string> & { npmrc?: string };

/** The variables that lead the tools to these files. */
export function cliVariables(folder: string, { declared }: Instance): Record<string, string> {
  const npm = declared.npmrc !== undefined && { NPM_CONFIG_GLOBALCONFIG: `${folder}/npmrc` };
  return { SFCC_SAFETY_CONFIG: `${folder}/safety.json`, SFCC_CONFIG: `${folder}/dw.json`, ...npm };
}

/** The dw.json holds no secret and no other instance. It has `configs`, as without them any name would choose it. */
export function cliFiles(
  { name = 'default', settings, fileSettings, declared }: Instance,
  input: PolicyInput,
): CliFiles {
  const entry = {
    name,
    active: true,
    ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [kebabCase(key), value])),
    ...fileSettings,
    safety: { rules: instanceRules(input) },
  };
  return {
    'dw.json': `${JSON.stringify({ configs: [entry] }, null, 2)}\n`,
    'safety.json': safetyFile(input),
    ...(declared.npmrc !== undefined && { npmrc: declared.npmrc }),
  };
}
