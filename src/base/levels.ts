import { UsageError } from './errors.js';
import { didYouMean } from './suggest.js';

/** From the strictest to the loosest. */
export const SAFETY_LEVELS = ['READ_ONLY', 'NO_UPDATE', 'NO_DELETE', 'NONE'] as const;
export type SafetyLevel = (typeof SAFETY_LEVELS)[number];

/** How a sandbox may see customer data, from the strictest to the loosest. */
export const CUSTOMER_DATA_MODES = ['block', 'mask', 'allow'] as const;
export type CustomerDataMode = (typeof CUSTOMER_DATA_MODES)[number];

/** A Safety Mode rule. A command counts alone, and else a job. The other matchers must all match. */
export interface SafetyRule {
  action: 'allow' | 'block' | 'confirm';
  /** What decisions call it, if not by its number. */
  label?: string;
  command?: string;
  job?: string;
  path?: string;
  method?: string;
  /** A SCAPI API, as in `product/products/v1`. */
  api?: string;
  operationId?: string;
  readOnlySearch?: boolean;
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
