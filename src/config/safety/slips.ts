// Safety Mode settings that are lost before they can be checked, because a parser passes over them.
import { visit } from 'jsonc-parser/lib/esm/main.js';
import { readTextIfExists } from '../../base/host/files.js';
import { nearest } from '../../base/suggest.js';
import type { Variables } from '../variables.js';

const VARIABLES = ['SFCC_SAFETY_LEVEL', 'SFCC_SAFETY_CONFIRM', 'SFCC_SAFETY_CONFIG'];

/** Of two equal keys in one object, JSON keeps the last. With `within`, only that key and those below it count. */
export function repeatedKeys(file: string, within?: string): string[] {
  const seen = new Set<string>();
  const warnings: string[] = [];
  try {
    visit(readTextIfExists(file) ?? '', {
      onObjectProperty(key, _offset, _length, line, _column, parents) {
        const path = [...parents(), key];
        const id = JSON.stringify(path);
        if (seen.has(id) && (within === undefined || path.includes(within)))
          warnings.push(`${file}, line ${line + 1}: a second "${key}" replaces the first. Merge the two.`);
        seen.add(id);
      },
    });
  } catch {
    // The file was read and parsed before. Only nesting too deep for this walk ends up here.
  }
  return warnings.slice(0, 1);
}

/** A line of .env that sets the level in vain: after `set `, below an unclosed quote, or above another such line. */
export function lostLevel({ file, dotenv, lines }: Variables): string[] {
  const [first, second] = lines.flatMap((line, index) =>
    /^[^#=]*\bSFCC_SAFETY_LEVEL\b/.test(line) ? index + 1 : [],
  );
  if (first !== undefined && dotenv.SFCC_SAFETY_LEVEL === undefined)
    return [
      `${file}, line ${first}: SFCC_SAFETY_LEVEL is not read. Write only NAME=value there, and close any quote above.`,
    ];
  return second === undefined
    ? []
    : [`${file} sets SFCC_SAFETY_LEVEL in lines ${first} and ${second}. Only one counts: remove the other.`];
}

export function misspeltVariables({ file, dotenv }: Variables): string[] {
  const slips = (names: string[], prefix: string): string[] =>
    names
      .filter((name) => /^SFCC_SAFETY\w*$/i.test(name) || nearest(name, VARIABLES))
      .filter((name) => !VARIABLES.includes(name))
      .map((name) => {
        const meant = nearest(name, VARIABLES) ?? VARIABLES[0];
        return `${prefix}${name} is not a known variable and is ignored. Did you mean ${meant}?`;
      });
  return [...slips(Object.keys(process.env), ''), ...slips(Object.keys(dotenv), `${file}: `)];
}
