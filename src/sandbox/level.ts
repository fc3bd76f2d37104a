import { type SafetyLevel, isLooser, strictest } from '../base/levels.js';
import type { Instance } from '../config/types.js';
import type { BackendChoices, Remembered } from './model.js';

export const REMEMBERED = "the sandbox's last run";
const FLAG = '--safety-level';

export interface ChosenLevel {
  level: SafetyLevel;
  source?: string;
  warnings: string[];
}

/** A level can get lost unseen, as in a .env with an unclosed quote. So a NONE that no flag asked for is always told. */
function unaskedNone(source: string | undefined): string {
  if (source !== undefined && source !== REMEMBERED)
    return `The level is NONE, from ${source}, so the sandbox may delete.`;
  const cause = source
    ? 'The level is NONE as in the last run, so'
    : 'No safety level is set, so it is NONE and';
  return `${cause} the sandbox may delete. Choose one with ${FLAG}, in dw.json, or with SFCC_SAFETY_LEVEL.`;
}

/** The flag's level, else the strictest of the configured one, the default one and the last one, else NONE. */
export function chooseLevel(
  { safety, guardrails }: Instance,
  remembered: Remembered,
  { safetyLevel: flag, backend }: BackendChoices,
): ChosenLevel {
  if (flag) {
    const overrides = safety.level && isLooser(flag, safety.level);
    const warnings = overrides
      ? [`${FLAG} ${flag} is looser than the configured level, ${safety.level}.`]
      : [];
    return { level: flag, source: FLAG, warnings };
  }
  const candidates = [
    { value: safety.level, source: safety.levelSource },
    guardrails.defaults.level,
    { value: remembered.level, source: REMEMBERED },
  ];
  const found = strictest(...candidates.map((candidate) => candidate?.value));
  const source = found && candidates.find((candidate) => candidate?.value === found)?.source;
  const level = found ?? 'NONE';
  return { level, source, warnings: backend && level === 'NONE' ? [unaskedNone(source)] : [] };
}
