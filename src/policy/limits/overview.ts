// The limits for `policy show`, each with the file and line that set it.
import type { Ceiling } from '../../config/guardrails/types.js';
import type { Section } from '../explain/overview.js';
import type { PolicyInput } from '../model.js';
import { demandsOf, describeInstances } from './loosening.js';

function rowsOf(ceilings: readonly Ceiling[] = []): string[][] {
  return ceilings.flatMap((ceiling) =>
    demandsOf(ceiling).map(({ what, source }) => [
      what,
      `for ${describeInstances(ceiling.instances)}`,
      source,
    ]),
  );
}

export function limitSections({ ceilings, otherCeilings }: PolicyInput): Section[] {
  return [
    { title: 'Limits, which come before all that follows', rows: rowsOf(ceilings) },
    { title: 'Limits on other instances', rows: rowsOf(otherCeilings) },
  ];
}
