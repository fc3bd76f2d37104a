// OCAPI lets one request stand for another. These clauses keep a batch or an override from getting around a rule.
import { BATCH, OCAPI, OVERRIDABLE, POST_OR_PUT, UNLISTED_POST } from '../b2c/ocapi.js';
import { OVERRIDE } from '../b2c/operation.js';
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
export function overridesFirst(clauses: readonly Clause[]): Clause[] {
  const isRefused = (clause: Clause): boolean => isOverride(clause) && clause.verdict !== 'allow';
  const refusals = clauses.filter(isRefused).map((clause): Clause => ({ ...clause, verdict: 'deny' }));
  return [...refusals, ...clauses.filter((clause) => !isRefused(clause))];
}

/** The clauses of a host that serves OCAPI: its rules and its level's, with the guards in their places. */
export function withGuards(rules: readonly Clause[], level: readonly Clause[]): Clause[] {
  const relevant = rules.filter((clause) => touches(clause, [OCAPI]));
  const blocks = relevant.filter((clause) => clause.verdict !== 'allow');
  const [firstBlock] = blocks;
  const evadable = blocks.filter(({ methods }) => OVERRIDABLE.some((method) => methods.includes(method)));

  // An override is judged by a rule only if the rule gives a POST and all it could become the same answer.
  const needsGuard = (clause: Clause): boolean =>
    clause.methods.includes('POST')
      ? clause.verdict !== 'deny' &&
        firstBlock !== undefined &&
        !OVERRIDABLE.every((method) => clause.methods.includes(method))
      : evadable.includes(clause);
  const guarded = rules.flatMap((clause) =>
    relevant.includes(clause) && needsGuard(clause)
      ? [
          guard(clause, {
            methods: ['POST'],
            paths: clause.paths,
            query: OVERRIDE,
            about: 'a method override',
          }),
          clause,
        ]
      : clause,
  );

  // An override in a header is invisible to OpenShell, so the POSTs that could carry one stay closed at any level.
  const evaded = evadable.filter(({ methods }) => !methods.includes('POST'));
  const closed = level.flatMap((clause) => {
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
  return [...(firstBlock ? [guard(firstBlock, BATCH)] : []), ...guarded, ...closed];
}
