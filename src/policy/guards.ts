// OCAPI lets one request stand for another. These clauses keep a batch or an override from getting around a rule.
import { BATCH, OCAPI, OVERRIDABLE, POST_OR_PUT, UNLISTED_POST } from '../catalog/b2c/ocapi.js';
import { OVERRIDE } from '../catalog/operation.js';
import { shapesOf, shapesOverlap } from './glob/shape.js';
import type { Clause } from './model.js';

function touches(clause: Clause, paths: readonly string[]): boolean {
  return shapesOverlap(clause.paths.flatMap(shapesOf), paths.flatMap(shapesOf));
}

function guard({ rule }: Clause, covered: Pick<Clause, 'methods' | 'paths' | 'query' | 'about'>): Clause {
  const { methods, paths, query, about } = covered;
  return { verdict: 'deny', origin: 'guard', rule, methods, paths, query, about };
}

const isOverride = ({ origin, operation }: Clause): boolean =>
  origin === 'level' && operation?.effect === 'hidden' && operation.query !== undefined;

/** Below NONE, neither a rule nor a confirmation opens an override: what they name is a POST, and this is none. */
function overridesFirst(clauses: readonly Clause[]): Clause[] {
  const isRefused = (clause: Clause): boolean => isOverride(clause) && clause.verdict !== 'allow';
  const refusals = clauses.filter(isRefused).map((clause): Clause => ({ ...clause, verdict: 'deny' }));
  return [...refusals, ...clauses.filter((clause) => !isRefused(clause))];
}

/** An override must not get around a rule at NONE. The guards stand at every level, so that no stricter one allows more. */
function guardOverrides(rules: readonly Clause[], level: readonly Clause[]): Clause[] {
  const overridable = level.filter(isOverride).flatMap(({ paths }) => paths);
  const relevant = new Set(rules.filter((clause) => touches(clause, overridable)));
  const hasBlock = [...relevant].some(({ verdict }) => verdict !== 'allow');
  // A rule judges an override only if it gives a POST, and all that one could become, the same answer.
  const needsGuard = ({ methods, verdict }: Clause): boolean =>
    methods.includes('POST')
      ? verdict !== 'deny' && hasBlock && !OVERRIDABLE.every((method) => methods.includes(method))
      : verdict !== 'allow' && OVERRIDABLE.some((method) => methods.includes(method));
  return rules.flatMap((clause) => {
    if (!relevant.has(clause) || !needsGuard(clause)) return clause;
    return [
      guard(clause, { methods: ['POST'], paths: clause.paths, query: OVERRIDE, about: 'a method override' }),
      clause,
    ];
  });
}

/** An override in a header is invisible to OpenShell, so the POSTs that could carry one past a block stay closed. */
function guardHeaders(blocks: readonly Clause[], level: readonly Clause[]): Clause[] {
  const evaded = blocks.filter(
    ({ methods }) => !methods.includes('POST') && OVERRIDABLE.some((method) => methods.includes(method)),
  );
  return level.map((clause) => {
    const { operation, verdict } = clause;
    const block =
      operation === UNLISTED_POST
        ? evaded[0]
        : operation === POST_OR_PUT &&
          evaded.find((each) => each.methods.includes('PUT') && touches(each, clause.paths));
    if (!block || verdict !== 'allow') return clause;
    return {
      ...clause,
      ...guard(block, { ...clause, about: 'a POST that a header could turn into another method' }),
    };
  });
}

/** The clauses of a host: its rules, then its level's, with the guards in their places. */
export function withGuards(rules: readonly Clause[], level: readonly Clause[]): Clause[] {
  const servesOcapi = level.some(({ operation, origin }) => operation === BATCH && origin === 'level');
  const blocks = rules.filter(
    (clause) => servesOcapi && clause.verdict !== 'allow' && touches(clause, [OCAPI]),
  );
  const batch = blocks.slice(0, 1).map((block) => guard(block, BATCH));
  return overridesFirst([...batch, ...guardOverrides(rules, level), ...guardHeaders(blocks, level)]);
}
