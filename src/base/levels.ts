import { UsageError } from './errors.js';
import { didYouMean } from './suggest.js';

/** From the strictest to the loosest. */
export const SAFETY_LEVELS = ['READ_ONLY', 'NO_UPDATE', 'NO_DELETE', 'NONE'] as const;
export type SafetyLevel = (typeof SAFETY_LEVELS)[number];

/** A Safety Mode rule. One kind of matcher counts, in this order: command, job, path (with method), method. */
export interface SafetyRule {
  action: 'allow' | 'block' | 'confirm';
  command?: string;
  job?: string;
  path?: string;
  method?: string;
}

/** Ignores case and accepts `-` for `_`. `where` names the flag, variable or key for the error. */
export function parseSafetyLevel(text: string, where: string): SafetyLevel {
  const name = text.trim().toUpperCase().replaceAll('-', '_');
  const level = SAFETY_LEVELS.find((known) => known === name);
  if (level) return level;
  throw new UsageError(`${where}: "${text}" is not a safety level.`, didYouMean(name, SAFETY_LEVELS));
}

export function isLooser(level: SafetyLevel, than: SafetyLevel): boolean {
  return SAFETY_LEVELS.indexOf(level) > SAFETY_LEVELS.indexOf(than);
}

/** The strictest of the levels that are set. */
export function strictest(...levels: (SafetyLevel | undefined)[]): SafetyLevel | undefined {
  return SAFETY_LEVELS.find((level) => levels.includes(level));
}

/** A sandbox's level: the flag's, else the stricter of the configured one and its last one, else NONE. */
export function chooseLevel(from: { flag?: SafetyLevel; configured?: SafetyLevel; last?: SafetyLevel }): {
  level: SafetyLevel;
  warnings: string[];
} {
  const { flag, configured, last } = from;
  const overrides = flag && configured && isLooser(flag, configured);
  return {
    level: flag ?? strictest(configured, last) ?? 'NONE',
    warnings: overrides ? [`--safety-level ${flag} is looser than the configured level, ${configured}.`] : [],
  };
}
