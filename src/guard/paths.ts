// Where a path really leads, whether or not it exists yet.
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, resolve, sep } from 'node:path';
import { isWithin } from '../base/host/paths.js';

const MAX_LINKS = 40;
const MAX_LENGTH = 4096;
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;
/** Many tools expand these, so nobody can say which file is meant. */
const AMBIGUOUS = /^~[^/\\]*[/\\]|^~$|^file:|^[a-z][a-z\d+.-]+:\/\/|\0/i;

/** Follows each link as the system would, dangling ones too. Gives `undefined` where that cannot be told. */
export function realLocation(absolute: string): string | undefined {
  let place = parse(absolute).root;
  const rest = absolute.slice(place.length).split(SEPARATOR).reverse();
  let links = 0;
  try {
    if (existsSync(absolute)) return realpathSync.native(absolute);
    for (let part = rest.pop(); part !== undefined; part = rest.pop()) {
      const next = part === '..' ? dirname(place) : join(place, part);
      if (next === place || !lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) {
        place = next;
        continue;
      }
      if (++links > MAX_LINKS) return undefined;
      const target = readlinkSync(next);
      const { root } = parse(target);
      if (root) place = root;
      rest.push(...target.slice(root.length).split(SEPARATOR).reverse());
    }
  } catch {
    return undefined;
  }
  return place;
}

/**
 * The system follows a link before the `..` after it, while `path.resolve` drops both unseen.
 * A handler may do either, so both readings must stay inside.
 */
export function staysWithin(path: string, folders: readonly string[]): boolean {
  if (path === '' || path.length > MAX_LENGTH || AMBIGUOUS.test(path)) return false;
  const asWritten = isAbsolute(path) ? path : process.cwd() + sep + path;
  const readings = path.includes('..') ? [asWritten, resolve(path)] : [asWritten];
  return readings.map(realLocation).every((real) => real && folders.some((folder) => isWithin(real, folder)));
}
