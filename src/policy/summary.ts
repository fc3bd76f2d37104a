import { formatAddress } from '../address.js';
import type { Effect } from '../b2c/effects.js';
import type { AccessPolicy, Clause } from './model.js';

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

/** What the level lets each service do. The first row is the header; `-` marks what a service does not have. */
export function summarize(policy: AccessPolicy): string[][] {
  const rows = [...clausesByService(policy)].map(([name, clauses]) => {
    if (clauses.some(({ origin }) => origin === 'model')) return [name, 'yes', '-', '-'];
    const cell = (effect: Effect): string => {
      const clause = clauses.find(
        ({ operation, origin }) => origin === 'level' && operation?.effect === effect,
      );
      return clause ? WORDS[clause.verdict] : '-';
    };
    return [name, ...COLUMNS.map(cell)];
  });
  return [['Service', 'Read', 'Write', 'Delete'], ...rows];
}
