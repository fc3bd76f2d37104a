import { type SafetyRule, isLooser } from '../base/levels.js';
import type { AccessPolicy, Clause } from './model.js';
import { jobArchives } from './rules.js';

/** The official CLI goes by method, so it would refuse these although the level allows them. */
function isException({ verdict, origin, operation, methods }: Clause, readOnly: boolean): boolean {
  if (verdict !== 'allow' || origin !== 'level') return false;
  // Below READ_ONLY it looks for words in the path of a POST, and an id in a search may hold one.
  return (
    operation?.effect === 'cleanup' || (operation?.effect === 'read' && methods.includes('POST') && readOnly)
  );
}

/**
 * The safety.json of the CLI inside the sandbox: the user's rules, then an allow rule for each exception.
 * With `hostConfirms`, what needs a confirmation is let through to the host, which asks.
 */
export function safetyFile(policy: AccessPolicy, { hostConfirms = false } = {}): string {
  const { level, confirm, rules } = policy.input;
  const allow = (methods: readonly string[], path: string): SafetyRule[] =>
    methods.map((method) => ({ method, path, action: 'allow' }));
  const own = rules.flatMap((rule, index): SafetyRule[] => [
    hostConfirms && rule.action === 'confirm' && rule.command === undefined
      ? { ...rule, action: 'allow' }
      : rule,
    ...jobArchives(rules, index).flatMap(({ methods, path }) => allow(methods, path)),
  ]);
  const exceptions = policy.addresses
    .flatMap(({ clauses }) => (level === 'NONE' ? [] : clauses))
    .filter((clause) => isException(clause, !isLooser(level, 'NO_UPDATE')))
    .flatMap(({ methods, paths }) => paths.flatMap((path) => allow(methods, path)));
  const rest = hostConfirms && confirm ? allow(['*'], '/**') : [];
  const lines = [...own, ...exceptions, ...rest].map((rule) => `\n    ${JSON.stringify(rule)}`);
  return `{\n  "level": "${level}",\n  "confirm": ${confirm},\n  "rules": [${lines.join(',')}\n  ]\n}\n`;
}
