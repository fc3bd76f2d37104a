// The names of fields, which every format spells in its own way.

/** Fields that a team wants masked besides those of the catalogue, and fields that it wants left alone. */
export interface TeamFields {
  mask: readonly string[];
  keep: readonly string[];
}

export const NO_TEAM_FIELDS: TeamFields = { mask: [], keep: [] };

/** The words of a field's name, in lower case. Letters outside ASCII count as an `e`, as in `Prénom`. */
export function wordsOf(name: string): string[] {
  const ascii = name
    .replace(/^c_/, '')
    .replace(/ß|\xc3\x9f/g, 'ss')
    .replace(/[^\0-~]+/g, 'e');
  return (ascii.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** What all spellings of a field's name have in common: `c_loyaltyId`, `loyalty_id` and `loyalty-id` are one. */
export function fieldId(name: string): string {
  return wordsOf(name).join('');
}
