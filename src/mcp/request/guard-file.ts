import { dirname, isAbsolute, resolve } from 'node:path';
import type * as z from 'zod';
import { actionMatcher } from '../../audit/read/glob.js';
import { UsageError, messageOf } from '../../base/errors.js';
import { readText } from '../../base/host/files.js';
import type { Action } from '../../guard/pipeline.js';
import { type Rules, SandboxPolicy, rulesOf } from '../../guard/policy.js';
import { InputValidator, type Params, type Schema } from '../../guard/validator.js';
import { parseJson } from '../../base/json.js';
import { memoize } from '../../base/memoize.js';
import { lookalikeKey, repeatsKey } from '../relay/messages.js';
import { guardSchema, parseWith } from './schemas.js';

type GuardJson = z.infer<typeof guardSchema>;
export type ToolRules = NonNullable<GuardJson['tools']>[string];

export interface Guard {
  rules: Rules;
  trustHints: boolean;
  /** The entries under `tools`. */
  entries: { pattern: string; entry: ToolRules }[];
  /** Whether any rule depends on which tools the server has. */
  namesTools: boolean;
  /** What the file says about a tool. `readOnly` is undefined where it says nothing. */
  tool(name: string): Pick<Action, 'readOnly' | 'paths' | 'validator'>;
}

function policyOf(json: GuardJson, folder: string): SandboxPolicy {
  const policy = new SandboxPolicy().denyActions(json.denyActions ?? []).setReadOnly(json.readOnly ?? false);
  if (json.allowActions) policy.allowActions(json.allowActions);
  if (json.allowPaths) policy.allowPaths(json.allowPaths.map((path) => resolve(folder, path)));
  if (json.timeoutMs !== undefined) policy.setTimeoutMs(json.timeoutMs);
  if (json.maxActions !== undefined) policy.setMaxActions(json.maxActions);
  return policy;
}

/** Refuses what the server may read otherwise than the guard does. Only it knows where a relative path starts. */
function unambiguous(fields: string[], paths: string[]): Schema {
  const isRelative = (path: unknown): boolean => typeof path === 'string' && !isAbsolute(path);
  function validate(value: unknown): { value: unknown } | { issues: { message: string }[] } {
    const lookalike = lookalikeKey(value, fields);
    if (lookalike) return { issues: [{ message: `${lookalike} is in the wrong letter case` }] };
    const relative = paths.find((field) => [(value as Params)[field]].flat().some(isRelative));
    return relative ? { issues: [{ message: `${relative} must be an absolute path` }] } : { value };
  }
  return { '~standard': { validate } };
}

/** The parameters whose values an entry checks. */
export function fieldsOf({ requireString, requireNumber, forbidSubstrings }: ToolRules): string[] {
  return Object.keys({ ...requireString, ...requireNumber, ...forbidSubstrings });
}

function combine(entries: ToolRules[], checksPaths: boolean): ReturnType<Guard['tool']> {
  const paths = checksPaths ? entries.flatMap((entry) => entry.paths ?? []) : [];
  const fields = entries.flatMap(fieldsOf);
  const validator = new InputValidator(unambiguous([...fields, ...paths], paths));
  for (const { requireString = {}, requireNumber = {}, forbidSubstrings = {} } of entries) {
    for (const [field, bounds] of Object.entries(requireString)) validator.requireString(field, bounds);
    for (const [field, bounds] of Object.entries(requireNumber)) validator.requireNumber(field, bounds);
    for (const [field, list] of Object.entries(forbidSubstrings)) validator.forbidSubstrings(field, list);
  }
  const claims = entries.flatMap((entry) => entry.readOnly ?? []);
  return { readOnly: claims.length > 0 ? claims.every(Boolean) : undefined, paths, validator };
}

function jsonOf(policy: SandboxPolicy): object {
  const { allowed, denied, folders, ...limits } = rulesOf(policy);
  return { allowActions: allowed, denyActions: denied, allowPaths: folders, ...limits };
}

/** Takes what a guard file holds, or a policy. An empty object gives the guard that admits everything. */
export function buildGuard(value: unknown, source = 'The guard', folder = '.'): Guard {
  const json = parseWith(guardSchema, value instanceof SandboxPolicy ? jsonOf(value) : value, source);
  const tools = Object.entries(json.tools ?? {}).map(([pattern, entry]) => {
    try {
      combine([entry], false);
    } catch (error) {
      throw new UsageError(`${source}: tools.${pattern}: ${messageOf(error)}`);
    }
    return { pattern, matches: actionMatcher(pattern), entry };
  });
  if (json.allowPaths && !tools.some(({ entry }) => entry.paths?.length)) {
    throw new UsageError(
      `${source}: allowPaths would check nothing, as no tool has "paths".`,
      'Name the parameters that hold paths, such as "tools": { "*": { "paths": ["path"] } }.',
    );
  }
  // Kept by which entries match, as a client can send any number of names.
  const combined = memoize((matching: string) => {
    const entries = tools.filter((_, index) => matching[index] === '1').map(({ entry }) => entry);
    return combine(entries, json.allowPaths !== undefined);
  });
  const toolOf = (name: string): ReturnType<Guard['tool']> =>
    combined(tools.map(({ matches }) => Number(matches(name))).join(''));
  let last = { name: '', rules: toolOf('') };
  return {
    rules: rulesOf(policyOf(json, folder)),
    trustHints: json.trustHints ?? false,
    entries: tools,
    namesTools:
      Boolean(json.allowActions ?? json.denyActions?.length) || json.readOnly === true || tools.length > 0,
    // One call asks several times.
    tool: (name) => (last.name === name ? last : (last = { name, rules: toolOf(name) })).rules,
  };
}

export function readGuard(file: string): Guard {
  const text = readText(file);
  const value = parseJson(text, file);
  if (repeatsKey(text, JSON.stringify(value))) {
    throw new UsageError(`${file} has a key twice in one object, so a rule would be lost.`, 'Merge the two.');
  }
  return buildGuard(value, file, dirname(file));
}
