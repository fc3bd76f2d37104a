import { existsSync } from 'node:fs';
import { UsageError } from '../../base/errors.js';
import { readJsonObject } from '../../base/host/files.js';
import { isObject } from '../../base/json.js';
import { parseSafetyLevel, strictest } from '../../base/levels.js';
import { nearest } from '../../base/suggest.js';
import type { Entry } from '../dw-json.js';
import { readRule, refuseUnknownKeys, ruleWarnings } from './rules.js';
import { lostLevel, misspeltVariables, repeatedKeys } from './slips.js';
import type { Safety } from '../types.js';
import { userConfigFile } from '../user-files.js';
import { type Found, isOn, isSet, text } from '../values.js';
import { type Variables, existingPath } from '../variables.js';

function levelOf(found: Found | undefined): Pick<Safety, 'level' | 'levelSource'> {
  if (!found || !isSet(found.value)) return {};
  return { level: parseSafetyLevel(text(found), found.where), levelSource: found.where };
}

function readSafety(json: Record<string, unknown>, prefix: string, warnings: string[]): Safety {
  refuseUnknownKeys(json, ['level', 'confirm', 'rules'], prefix);
  const listed = json.rules ?? [];
  if (!Array.isArray(listed))
    throw new UsageError(`${prefix}rules is not a list.`, 'Put the rules between [ and ].');
  const rules = listed.map((value: unknown, index) => {
    const where = `${prefix}rules[${index}]`;
    const rule = readRule({ value, where });
    warnings.push(...ruleWarnings(rule, where));
    return rule;
  });
  return {
    ...levelOf({ value: json.level, where: `${prefix}level` }),
    confirm: isSet(json.confirm) && isOn({ value: json.confirm, where: `${prefix}confirm` }),
    rules,
  };
}

const SHAPE = 'Write it as "safety": {"level": "READ_ONLY"}.';

/** Other unknown keys are ignored. A slip in this one would mean no restriction at all. */
export function refuseMisspeltSafety({ json, prefix }: Entry): void {
  const slip = Object.keys(json).find(
    (key) => key === 'level' || (key !== 'safety' && nearest(key, ['safety', 'safetyLevel', 'safetyMode'])),
  );
  if (slip) throw new UsageError(`${prefix}${slip} is not a known key.`, SHAPE);
}

function fromEntry({ json, prefix }: Entry, warnings: string[]): Safety {
  const safety = json.safety ?? {};
  if (!isObject(safety)) throw new UsageError(`${prefix}safety is not an object.`, SHAPE);
  return readSafety(safety, `${prefix}safety.`, warnings);
}

function fromVariables(variables: Variables, warnings: string[]): Safety {
  const found = variables.get('SFCC_SAFETY_LEVEL');
  const hidden = variables.dotenv.SFCC_SAFETY_LEVEL;
  if (hidden && hidden !== found?.value)
    warnings.push(`${variables.file}: SFCC_SAFETY_LEVEL is not used, because the environment sets it too.`);
  const confirm = variables.get('SFCC_SAFETY_CONFIRM');
  return { ...levelOf(found), confirm: confirm !== undefined && isOn(confirm), rules: [] };
}

/** The safety.json in force, which may not exist unless it was named. */
export function safetyFileOf(variables: Variables, warnings: string[]): string {
  const usual = userConfigFile('safety.json');
  const named = variables.get('SFCC_SAFETY_CONFIG');
  if (!named) {
    // The official guide puts the file below $B2C_CONFIG_DIR/b2c, where the official CLI does not look.
    const misplaced = userConfigFile('b2c/safety.json');
    if (existsSync(misplaced))
      warnings.push(`${misplaced} is not used, here or by the official CLI. Move it to ${usual}.`);
    return usual;
  }
  const file = existingPath(named);
  if (named.folder && file !== usual && existsSync(usual))
    warnings.push(`${usual} is not used, because ${named.where} names another file.`);
  return file;
}

/** The strictest level of the three sources wins. The entry's rules come before the file's. */
export function loadSafety(
  from: { entry?: Entry; file: string; variables: Variables },
  warnings: string[],
): Safety {
  const { entry, file, variables } = from;
  warnings.push(
    ...(entry && 'safety' in entry.json ? repeatedKeys(entry.file, 'safety') : []),
    ...repeatedKeys(file),
    ...misspeltVariables(variables),
    ...lostLevel(variables),
  );
  const sources = [
    ...(entry ? [fromEntry(entry, warnings)] : []),
    ...(existsSync(file) ? [readSafety(readJsonObject(file), `${file}: `, warnings)] : []),
    fromVariables(variables, warnings),
  ];
  const level = strictest(...sources.map((source) => source.level));
  return {
    level,
    levelSource: sources.find((source) => source.level === level)?.levelSource,
    confirm: sources.some(({ confirm }) => confirm),
    rules: sources.flatMap(({ rules }) => rules),
  };
}
