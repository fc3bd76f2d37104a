// Reads the company's, the user's and the team's guardrails. A file that cannot be read never counts as no limit.
import { existsSync, lstatSync, statSync } from 'node:fs';
import { UsageError, codeOf, messageOf } from '../../base/errors.js';
import { MIB, readText } from '../../base/host/files.js';
import { readRule, ruleWarnings } from '../safety/rules.js';
import type * as Parser from './parse.js';
import { type Place, guardrailsPlaces } from './places.js';
import type { Ceiling, Guardrails, GuardrailsFile, Owner } from './types.js';

export function readGuardrailsFile(path: string, owner: Owner, text = readText(path, MIB)): GuardrailsFile {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The parsers cost start-up time, so they load only here.
  const { parseGuardrails } = require('./parse.js') as typeof Parser;
  return { owner, path, text, ...parseGuardrails(text, path) };
}

function hasFile({ path, isNamed }: Place): boolean {
  try {
    lstatSync(path);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? ''))
      throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`);
    if (isNamed)
      throw new UsageError(`B2C_GUARDRAILS names ${path}, which does not exist.`, 'Correct the path.');
    const misnamed = path.replace(/yaml$/, 'yml');
    if (existsSync(misnamed)) throw new UsageError(`${misnamed} is not read.`, `Rename it to ${path}.`);
    return false;
  }
  if (existsSync(path) && statSync(path).isFile()) return true;
  throw new UsageError(`${path} is neither a file nor a link to one.`);
}

export function ceilingsOf({ owner, content, sourceOf }: GuardrailsFile, warnings: string[] = []): Ceiling[] {
  return (content.limits ?? []).map((entry, index) => {
    const source = sourceOf('limits', index);
    const keys = Object.keys(entry);
    if (keys.every((key) => key === 'instances'))
      warnings.push(`${source}: this entry limits nothing. Its limits go below instances, without a dash.`);
    const ruleSources = entry.rules?.map((value, at) => {
      const ruleSource = sourceOf('limits', index, 'rules', at);
      const where = `${ruleSource}: rules[${at}]`;
      warnings.push(...ruleWarnings(readRule({ value, where }), where));
      return ruleSource;
    });
    const sources = Object.fromEntries(keys.map((key) => [key, sourceOf('limits', index, key)]));
    return { ...entry, owner, source, sources, ruleSources };
  });
}

export function loadGuardrails(project: string): Guardrails {
  const places = guardrailsPlaces(project).filter(hasFile);
  // A file that stands in two places counts once, as the more trusted one's.
  const files = places
    .filter((place) => places.findLast(({ path }) => path === place.path) === place)
    .map(({ path, owner }) => readGuardrailsFile(path, owner));
  const defaults = files
    .toReversed()
    .flatMap(({ content, sourceOf }) =>
      Object.entries(content.defaults ?? {}).map(([key, value]) => [
        key,
        { value, source: sourceOf('defaults', key) },
      ]),
    );
  const warnings: string[] = [];
  const ceilings = files.flatMap((file) => ceilingsOf(file, warnings));
  return { files, ceilings, defaults: Object.fromEntries(defaults) as Guardrails['defaults'], warnings };
}
