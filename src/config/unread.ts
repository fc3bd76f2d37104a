// Settings that look as if they were in force, and are not.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from './dw-json.js';
import type { Sources } from './sources.js';
import { isSet } from './values.js';

/** `safetyFile` is the safety.json that is in force. */
export function unreadSettings(
  { projectDirectory, dwJson, variables }: Sources,
  entry: Entry | undefined,
  safetyFile: string,
): string[] {
  const { dotenv, file } = variables;
  const script = join(projectDirectory, 'dw.js');
  const safety = join(projectDirectory, 'safety.json');
  const warnings: string[] = [];
  if (dotenv.SFCC_PROJECT_DIRECTORY ?? dotenv.SFCC_WORKING_DIRECTORY)
    warnings.push(`${file} cannot choose the project's folder. Use --project-directory.`);
  if (dotenv.B2C_GUARDRAILS)
    warnings.push(`${file} cannot name a guardrails file. Set B2C_GUARDRAILS in the environment.`);
  if (!existsSync(dwJson) && existsSync(script))
    warnings.push(
      `${script} is not read, as it is a program that a sandbox could change. Put its settings in dw.json.`,
    );
  if (entry && isSet(entry.json.p12) && !entry.layer.certificate)
    warnings.push(
      `${entry.prefix}p12 is not read. To use that client certificate, rename the key to certificate.`,
    );
  if (safety !== safetyFile && existsSync(safety))
    warnings.push(
      `${safety} is not enforced: Safety Mode does not look in a project. Move its level and rules to .openshell/guardrails.yaml (see \`b2c policy init\`), or name it with SFCC_SAFETY_CONFIG.`,
    );
  return warnings;
}
