// What each Safety Mode rule means on the network.
import { UsageError } from '../base/errors.js';
import type { SafetyRule } from '../base/levels.js';
import { GlobError } from './glob/syntax.js';
import type { Clause } from './model.js';
import { type Reach, reachOf } from './rule-reach.js';

export type RuleClause = Clause & Reach;

const VERDICTS = { allow: 'allow', block: 'deny', confirm: 'confirm' } as const;

export function describeRule(rule: SafetyRule): string {
  const { action, command, job, path, method, api, operationId, readOnlySearch } = rule;
  if (command !== undefined) return `${action} command ${command}`;
  if (job !== undefined) return `${action} job ${job}`;
  const searches = readOnlySearch !== undefined && (readOnlySearch ? 'searches' : 'except searches');
  const named = [api && `API ${api}`, operationId && `operation ${operationId}`, searches];
  return [action, method, path, ...named].filter(Boolean).join(' ');
}

/** Whether the rule goes by a name that no request shows, so that only the official CLI can apply it. */
export function isForCliOnly({ command, job, operationId }: SafetyRule): boolean {
  return command !== undefined || (job === undefined && operationId !== undefined);
}

export function ruleClauses(
  rules: readonly SafetyRule[],
  tenant: string | undefined,
): { clauses: RuleClause[]; warnings: string[] } {
  const clauses: RuleClause[] = [];
  const warnings: string[] = [];
  for (const [index, source] of rules.entries()) {
    const rule = source.label ?? `Safety Mode rule ${index + 1} (${describeRule(source)})`;
    if (isForCliOnly(source)) {
      warnings.push(
        `${rule} is passed to the CLI inside the sandbox. The network cannot see ${source.command === undefined ? 'operation ids' : 'commands'}, so nothing enforces it from outside.`,
      );
      continue;
    }
    try {
      const { reach, exact } = reachOf(rules, index, tenant);
      const allows = source.action === 'allow';
      if (!exact) {
        const result = allows ? 'so it allows nothing' : 'so it is applied to more requests than it names';
        warnings.push(
          `${rule} has a pattern that the network cannot match exactly, ${result}. Use *, **, ?, [a-z] and {a,b} alone.`,
        );
      }
      if (!allows && /\/dw\/(data|shop)\/v\d+_\d+\//i.test(source.path ?? '')) {
        warnings.push(
          `${rule} names one OCAPI version, and a request can name another. Start the path with /**/ instead.`,
        );
      }
      if (exact || !allows) {
        clauses.push(
          ...reach.map((each): RuleClause => ({
            ...each,
            verdict: VERDICTS[source.action],
            origin: 'rule',
            rule,
          })),
        );
      }
    } catch (error) {
      if (!(error instanceof GlobError)) throw error;
      throw new UsageError(
        `${source.label ?? `Safety Mode rule ${index + 1}`} has a pattern that cannot be used: ${error.message}.`,
        'Simplify it, or split the rule.',
      );
    }
  }
  return { clauses, warnings };
}
