import { closest, distance } from 'fastest-levenshtein';

/** The choice that a mistyped word most likely means, if one is within two edits. Case is ignored. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  const lowered = choices.map((choice) => choice.toLowerCase());
  const close = lowered.filter((choice) => Math.abs(choice.length - word.length) <= 2);
  if (close.length === 0) return undefined;
  const best = closest(word.toLowerCase(), close);
  return distance(word.toLowerCase(), best) <= 2 ? choices[lowered.indexOf(best)] : undefined;
}

/** A hint for a wrong word: the right spelling of a near miss, else all the choices. */
export function didYouMean(word: string, choices: readonly string[]): string {
  const guess = nearest(word, choices);
  return guess === undefined ? `Use one of: ${choices.join(', ')}.` : `Did you mean ${guess}?`;
}
