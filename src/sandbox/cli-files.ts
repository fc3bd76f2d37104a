// The files that make the official CLI behave inside a sandbox as it does outside.
import { kebabCase } from '../base/text.js';
import type { Instance } from '../config/types.js';
import type { PolicyInput } from '../policy/model.js';
import { instanceRules, safetyFile } from '../policy/safety-file.js';

export type CliFiles = Record<'dw.json' | 'safety.json', string>;

/** The variables that lead the CLI to these files. */
export function cliVariables(folder: string): Record<string, string> {
  return { SFCC_SAFETY_CONFIG: `${folder}/safety.json`, SFCC_CONFIG: `${folder}/dw.json` };
}

/** The dw.json holds no secret and no other instance. It has `configs`, as without them any name would choose it. */
export function cliFiles(
  { name = 'default', settings, fileSettings }: Instance,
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
  };
}
