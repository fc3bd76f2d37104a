import type { SafetyLevel } from '../base/levels.js';

/** What a request does, whatever its method, with the strictest level that allows it. */
export const EFFECTS = {
  read: { level: 'READ_ONLY', does: 'reads' },
  write: { level: 'NO_UPDATE', does: 'writes' },
  cleanup: { level: 'NO_UPDATE', does: 'cleans up temporary state' },
  operation: { level: 'NO_DELETE', does: 'starts, stops or resets something' },
  delete: { level: 'NONE', does: 'deletes' },
  credential: { level: 'NONE', does: 'issues a lasting secret' },
  hidden: { level: 'NONE', does: 'can hide its real method' },
  unknown: { level: 'NONE', does: 'is no known operation' },
  foreign: { level: 'NONE', does: 'writes outside the configured tenant' },
} as const satisfies Record<string, { level: SafetyLevel; does: string }>;

export type Effect = keyof typeof EFFECTS;
