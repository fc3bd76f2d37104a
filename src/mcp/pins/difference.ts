import { diffArrays } from 'diff';
import { isObject } from '../../base/json.js';
import type { Tool } from './pins.js';

/** One line for each value, such as `inputSchema.properties.path.type: "string"`. Nothing is cut off. */
function linesOf(value: unknown, path: string[] = []): string[] {
  const entries = isObject(value) ? Object.entries(value) : [];
  if (entries.length > 0) return entries.flatMap(([key, inner]) => linesOf(inner, [...path, key]));
  // Characters that a terminal does not show would let a server hide an instruction from the user.
  const json = JSON.stringify(value).replace(
    /[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
  return [`${path.join('.')}: ${json}`];
}

/** How each of these tools differs from the one of its name that was agreed last. */
export function describeChanges(changed: readonly Tool[], agreed: readonly Tool[]): string[] {
  return changed.flatMap((tool) => {
    const before = agreed.findLast(({ name }) => name === tool.name);
    const lines = diffArrays(before ? linesOf(before) : [], linesOf(tool))
      .filter(({ added, removed }) => added || removed)
      .flatMap(({ added, value }) => value.map((line) => `  ${added ? '+' : '-'} ${line}`));
    return [`${tool.name} ${before ? 'has changed' : 'is new'}:`, ...lines];
  });
}
