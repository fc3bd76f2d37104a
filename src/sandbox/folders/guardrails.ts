import { guardrailsPlaces } from '../../config/guardrails/places.js';

/** The files that would set the limits for this folder, whether they exist or not. No sandbox may write one. */
export function guardrailsPaths(folder: string): string[] {
  return guardrailsPlaces(folder).map(({ path }) => path);
}
