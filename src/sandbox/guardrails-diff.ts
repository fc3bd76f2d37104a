// How one guardrails file differs from another, so that a pull request that loosens the team's file can be failed.
import { isDeepStrictEqual } from 'node:util';
import { CUSTOMER_DATA_MODES, SAFETY_LEVELS } from '../base/levels.js';
import { ceilingsOf, readGuardrailsFile } from '../config/guardrails/load.js';
import type { GuardrailsFile } from '../config/guardrails/types.js';
import { lostLimits } from '../policy/limits/loosening.js';

/** The values of each default, from the strictest to the one that holds without it. */
const DEFAULTS: Record<string, readonly string[]> = {
  level: SAFETY_LEVELS,
  customerData: CUSTOMER_DATA_MODES,
};

export function isGuardrails(path: string, text: string): boolean {
  return (
    /guardrails[^/]*$/i.test(path) ||
    /^["']?(limits|defaults|hosts|agents|customerFields)["']?\s*:/m.test(text)
  );
}

function looserDefaults(before: GuardrailsFile, after: GuardrailsFile): string[] {
  return Object.entries(DEFAULTS).flatMap(([key, order]) => {
    const [was, is] = [before, after].map(
      ({ content }) => (content.defaults as Partial<Record<string, string>> | undefined)?.[key],
    );
    // The team's default comes before the user's and the company's, so the loosest value is looser than none.
    const rank = (value?: string): number => (value ? order.indexOf(value) : order.length - 1.5);
    return rank(is) > rank(was) ? `the default ${key} ${is ?? 'unset'}, in place of ${was ?? 'none'}` : [];
  });
}

function unmaskedFields(before: GuardrailsFile, after: GuardrailsFile): string[] {
  const onlyIn = (one: GuardrailsFile, other: GuardrailsFile, list: 'mask' | 'keep'): string[] =>
    (one.content.customerFields?.[list] ?? []).filter(
      (name) => !other.content.customerFields?.[list]?.includes(name),
    );
  return [...onlyIn(after, before, 'keep'), ...onlyIn(before, after, 'mask')].map(
    (name) => `the field ${name} unmasked`,
  );
}

/** An entry of any other section opens something, so each one that is new or changed counts. */
function newEntries(before: GuardrailsFile, after: GuardrailsFile): string[] {
  const entriesOf = ({ content }: GuardrailsFile, section: string): [PropertyKey, unknown][] => {
    const value = (content as Record<string, object | undefined>)[section] ?? [];
    return Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  };
  const sections = Object.keys(after.content).filter(
    (key) => !['version', 'limits', 'defaults', 'customerFields'].includes(key),
  );
  return sections.flatMap((section) =>
    entriesOf(after, section)
      .filter(([key, entry]) =>
        entriesOf(before, section).every(
          ([oldKey, old]) => !isDeepStrictEqual(old, entry) || (typeof key === 'string' && key !== oldKey),
        ),
      )
      .map(([key]) => `the entry of ${section} in ${after.sourceOf(section, key)}`),
  );
}

/** An empty text stands for a file that is not there, as on a branch from before it was added. */
export function diffGuardrails(
  ...files: { path: string; text: string }[]
): Record<'widened' | 'narrowed', { what: string }[]> {
  const [before, after] = files.map(({ path, text }) =>
    readGuardrailsFile(path, 'team', text.trim() === '' ? 'version: 1' : text),
  ) as [GuardrailsFile, GuardrailsFile];
  const gains = (from: GuardrailsFile, to: GuardrailsFile, [gone, come]: string[]): { what: string }[] =>
    [
      ...lostLimits(ceilingsOf(from), ceilingsOf(to)).map((limit) => `${gone}: the limit ${limit}`),
      ...[...looserDefaults(from, to), ...unmaskedFields(from, to), ...newEntries(from, to)].map(
        (change) => `${come}: ${change}`,
      ),
    ].map((what) => ({ what }));
  return { widened: gains(before, after, ['gone', 'new']), narrowed: gains(after, before, ['new', 'gone']) };
}
