import { dirname } from 'node:path';
import { guardrailsPlaces } from '../../config/guardrails/places.js';

/** The folders in which a guardrails file for this project would be found, whether they exist or not. */
export function guardrailsFolders(project: string): string[] {
  return guardrailsPlaces(project).flatMap(({ path, isNamed }) => (isNamed ? [] : dirname(path)));
}

/** Those folders and the files, which may be links to elsewhere. No sandbox may write one. */
export function guardrailsPaths(project: string): string[] {
  return [...guardrailsFolders(project), ...guardrailsPlaces(project).map(({ path }) => path)];
}
