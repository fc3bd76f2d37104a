import { formatAddress } from '../../base/address.js';
import type { Effect } from '../../catalog/effects.js';
import { isBelow, pathsMeet } from '../openshell/flatten.js';
import type { AccessPolicy, Clause } from '../model.js';
import type { RuleClause } from '../rules.js';

const COLUMNS: Effect[] = ['read', 'write', 'delete'];
const WORDS = { allow: 'yes', deny: 'no', confirm: 'ask' };

/** The clauses of each open service, under the name to show for it. */
export function clausesByService(policy: AccessPolicy): Map<string, Clause[]> {
  const services = new Map<string, Clause[]>();
  for (const host of policy.addresses) {
    for (const clause of host.clauses) {
      if (clause.service === undefined || clause.origin === 'login') continue;
      const name = host.kind === 'b2c' ? clause.service : `${clause.service} ${formatAddress(host)}`;
      services.set(name, [...(services.get(name) ?? []), clause]);
    }
  }
  return services;
}

function touches(rule: RuleClause, clause: Clause): boolean {
  return (
    rule.origin === 'rule' &&
    (rule.only ?? clause.service) === clause.service &&
    rule.methods.some((method) => clause.methods.includes(method)) &&
    rule.paths.some((path) => clause.paths.some(pathsMeet(path)))
  );
}

function covers(rule: Clause, { methods, paths }: Clause): boolean {
  return (
    methods.every((method) => rule.methods.includes(method)) &&
    paths.every((path) => rule.paths.some((outer) => isBelow(path, outer)))
  );
}

/** The usual answer for the clauses of one effect, and the Safety Mode rules that give some requests another. */
function cellFor(policy: AccessPolicy, clauses: Clause[]): string {
  const [first] = clauses;
  if (!first) return '-';
  const host = policy.addresses.find((each) => each.clauses.includes(first));
  const rules = host?.clauses.filter((rule) => clauses.some((clause) => touches(rule, clause))) ?? [];
  const total = rules.find((rule) => clauses.every((clause) => covers(rule, clause)));
  const { verdict } = total ?? first;
  const others = rules.slice(0, total && rules.indexOf(total)).filter((rule) => rule.verdict !== verdict);
  const names = [...new Set(others.map(({ rule }) => /rule \d+/.exec(rule)?.[0]))];
  const but = names.length > 1 ? `${names.length} rules` : names[0];
  return WORDS[verdict] + (but ? `, except by ${but}` : '');
}

/** What each service may do. The first row is the header; `-` marks what a service does not have. */
export function summarize(policy: AccessPolicy): string[][] {
  const rows = [...clausesByService(policy)].map(([name, clauses]) => {
    if (clauses.some(({ origin }) => origin === 'model')) return [name, 'yes', '-', '-'];
    const cell = (effect: Effect): string =>
      cellFor(
        policy,
        clauses.filter(({ operation, origin }) => origin === 'level' && operation?.effect === effect),
      );
    return [name, ...COLUMNS.map(cell)];
  });
  return [['Service', 'Read', 'Write', 'Delete'], ...rows];
}
