import { stringify } from 'yaml';
import { ceilingsOf, readGuardrailsFile } from '../../src/config/guardrails/load.js';

export const TEAM_FILE = '.openshell/guardrails.yaml';

/** The text of a guardrails file with these entries of `limits`. */
export const limitsFile = (...limits) => stringify({ version: 1, limits });

/** The same entries, as the reader gives them to a policy. */
export const ceilings = (...limits) =>
  ceilingsOf(readGuardrailsFile('guardrails.yaml', 'team', limitsFile(...limits)));
