// Finds the rules of a guard that can never apply. Such a rule is most often a slip, and protects nothing.
import { actionMatcher } from '../../audit/read/glob.js';
import { isObject } from '../../base/json.js';
import { shadowedAllows } from '../../guard/policy.js';
import type { Tool } from '../pins/pins.js';
import { type Guard, type ToolRules, fieldsOf } from './guard-file.js';

const HOW_TO_MARK = 'Mark each that only reads, as in "tools": { "get_*": { "readOnly": true } }';

function idleToolRules({ rules }: Guard, pattern: string, entry: ToolRules): string[] {
  const denied = rules.denied.find((deny) => actionMatcher(deny)(pattern));
  const reasons = [
    denied !== undefined && `denyActions has "${denied}"`,
    entry.paths?.length && !rules.folders && 'it has "paths", but the guard has no allowPaths',
    entry.readOnly !== undefined && !rules.readOnly && 'it has "readOnly", but the guard is not readOnly',
  ];
  return reasons.flatMap((reason) =>
    reason ? `The guard's rule for the tool "${pattern}" has no effect: ${reason}.` : [],
  );
}

/** What the guard alone shows. */
export function idleRules(guard: Guard): string[] {
  const { rules, trustHints, entries } = guard;
  const warnings = [
    ...shadowedAllows(rules),
    ...entries.flatMap(({ pattern, entry }) => idleToolRules(guard, pattern, entry)),
  ];
  if (trustHints && !rules.readOnly) warnings.push("The guard's trustHints has no effect without readOnly.");
  if (rules.readOnly && !trustHints && !entries.some(({ entry }) => entry.readOnly))
    warnings.push(`The guard's readOnly refuses every tool. ${HOW_TO_MARK}, or set trustHints.`);
  return warnings;
}

/** A schema that names no parameters may take any. */
function mayTake({ inputSchema }: Tool, field: string): boolean {
  const properties = isObject(inputSchema) && isObject(inputSchema.properties) ? inputSchema.properties : {};
  return Object.keys(properties).length === 0 || field in properties;
}

/** What shows once the server has listed its tools. `refusal` is why the guard hides one. */
export function rulesUnfitForTools(guard: Guard, listed: { tool: Tool; refusal?: string }[]): string[] {
  const { allowed = [], denied, readOnly } = guard.rules;
  const matching = (pattern: string): typeof listed =>
    listed.filter(({ tool }) => actionMatcher(pattern)(tool.name));
  const warnings: string[] = [];
  for (const pattern of new Set([...allowed, ...denied, ...guard.entries.map(({ pattern }) => pattern)])) {
    const tools = matching(pattern);
    const [first] = tools;
    if (!first) warnings.push(`The guard's "${pattern}" matches no tool.`);
    else if (!denied.includes(pattern) && tools.every(({ refusal }) => refusal))
      warnings.push(
        `The guard's "${pattern}" matches only refused tools (${first.tool.name}: ${first.refusal}).`,
      );
  }
  for (const { pattern, entry } of guard.entries) {
    const tools = matching(pattern);
    for (const field of new Set([...fieldsOf(entry), ...(entry.paths ?? [])])) {
      if (tools.length > 0 && !tools.some(({ tool }) => mayTake(tool, field)))
        warnings.push(`The guard checks "${field}" of "${pattern}", but no such tool has that parameter.`);
    }
  }
  if (listed.length > 0 && listed.every(({ refusal }) => refusal)) {
    const advice = readOnly ? ` Under readOnly, a tool must be known to be read-only. ${HOW_TO_MARK}.` : '';
    warnings.push(`The guard hides every tool of this server.${advice}`);
  }
  return warnings;
}
