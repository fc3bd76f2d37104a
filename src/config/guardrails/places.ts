import { join, resolve } from 'node:path';
import { configPath } from '../../base/host/state.js';
import type { Owner } from './types.js';

const NAME = 'guardrails.yaml';

export interface Place {
  owner: Owner;
  path: string;
  /** Set for the file that B2C_GUARDRAILS names, which must exist. */
  isNamed?: boolean;
}

export const teamFile = (project: string): string => join(project, '.openshell', NAME);
export const userFile = (): string => configPath(NAME);

/** Where a guardrails file can be. Only the real environment names one: a project's .env has no say. */
export function guardrailsPlaces(project: string): Place[] {
  const system = process.platform === 'darwin' ? '/Library/Application Support' : '/etc';
  const named = process.env.B2C_GUARDRAILS;
  return [
    { owner: 'team', path: teamFile(project) },
    { owner: 'user', path: userFile() },
    ...(named ? [{ owner: 'company' as const, path: resolve(named), isNamed: true }] : []),
    { owner: 'company', path: join(system, 'b2c-openshell', NAME) },
  ];
}
