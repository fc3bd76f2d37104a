// What each Safety Mode rule means on the network.
import { JOB_ARCHIVES } from '../catalog/b2c/instance.js';
import { METHODS, anyCase } from '../catalog/operation.js';
import { jobFolders } from '../catalog/services.js';
import { UsageError } from '../base/errors.js';
import type { SafetyRule } from '../base/levels.js';
import { type Translation, matchesName, nameShapes, pathShapes } from './glob/from-minimatch.js';
import { renderShapes } from './glob/render.js';
import { GlobError } from './glob/syntax.js';
import type { Clause } from './model.js';

/** A rule's clause. With `only`, it counts on that service's host alone. */
export type RuleClause = Clause & { only?: string };

const VERDICTS = { allow: 'allow', block: 'deny', confirm: 'confirm' } as const;

export function describeRule({ action, command, job, path, method }: SafetyRule): string {
  if (command !== undefined) return `${action} command ${command}`;
  return job !== undefined ? `${action} job ${job}` : [action, method, path].filter(Boolean).join(' ');
}

type Reach = Pick<RuleClause, 'methods' | 'paths' | 'only'>;

/** As under OpenShell, what holds for GET holds for HEAD. */
function methodsOf(pattern: Translation): string[] {
  const matches = (method: string): boolean => matchesName(pattern.shapes, method);
  return METHODS.filter((method) => matches(method) || (method === 'HEAD' && matches('GET')));
}

/** A job's real addresses, and none that only looks like one. Allowing a job allows it in the configured tenant. */
function jobReach(ids: Translation, allows: boolean, tenant: string | undefined): Reach[] {
  const endings = ['', '/*', ...(allows ? [] : ['/*/**'])].map(
    (ending) => `/${anyCase('executions')}${ending}`,
  );
  return Object.entries(jobFolders(allows ? tenant : '*')).map(([only, folder]) => ({
    only,
    methods: METHODS,
    paths: renderShapes(ids.shapes).flatMap((id) => endings.map((ending) => folder + id + ending)),
  }));
}

/** The archives of the system jobs that this rule, and no earlier job rule, decides. */
export function jobArchives(
  rules: readonly SafetyRule[],
  index: number,
): { methods: string[]; path: string }[] {
  const decides = (id: string, { command, job }: SafetyRule): boolean =>
    command === undefined && job !== undefined && matchesName(nameShapes(job).shapes, id);
  const rule = rules[index];
  if (rule?.action !== 'allow' || rule.job === undefined || !nameShapes(rule.job).exact) return [];
  return Object.entries(JOB_ARCHIVES).flatMap(([id, archive]) =>
    decides(id, rule) && rules.findIndex((other) => decides(id, other)) === index ? archive : [],
  );
}

function reachOf(
  rules: readonly SafetyRule[],
  index: number,
  tenant: string | undefined,
): { reach: Reach[]; exact: boolean } {
  const { action, job, path, method } = rules[index] ?? {};
  if (job !== undefined) {
    const ids = nameShapes(job);
    const archives = jobArchives(rules, index).map(({ methods, path }) => ({
      only: 'WebDAV',
      methods,
      paths: [path],
    }));
    return { reach: [...jobReach(ids, action === 'allow', tenant), ...archives], exact: ids.exact };
  }
  if (path === undefined && method === undefined) return { reach: [], exact: true };
  const paths = pathShapes(path ?? '/**');
  const methods = nameShapes(method ?? '*');
  return {
    reach: [{ methods: methodsOf(methods), paths: renderShapes(paths.shapes) }],
    exact: paths.exact && methods.exact,
  };
}

export function ruleClauses(
  rules: readonly SafetyRule[],
  tenant: string | undefined,
): { clauses: RuleClause[]; warnings: string[] } {
  const clauses: RuleClause[] = [];
  const warnings: string[] = [];
  for (const [index, source] of rules.entries()) {
    const rule = `Safety Mode rule ${index + 1} (${describeRule(source)})`;
    if (source.command !== undefined) {
      warnings.push(
        `${rule} is passed to the CLI inside the sandbox. The network cannot see commands, so nothing enforces it from outside.`,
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
        `Safety Mode rule ${index + 1} has a pattern that cannot be used: ${error.message}.`,
        'Simplify it, or split the rule.',
      );
    }
  }
  return { clauses, warnings };
}
