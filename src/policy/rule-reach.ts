// The requests that one Safety Mode rule names.
import { JOB_ARCHIVES } from '../catalog/b2c/instance.js';
import { OCAPI_SEARCHES } from '../catalog/b2c/ocapi.js';
import { SCAPI_SEARCHES } from '../catalog/b2c/scapi.js';
import { METHODS, anyCase } from '../catalog/operation.js';
import { jobFolders } from '../catalog/services.js';
import type { SafetyRule } from '../base/levels.js';
import { type Translation, matchesName, nameShapes, pathShapes } from './glob/from-minimatch.js';
import { renderShapes } from './glob/render.js';
import { intersectShapes } from './glob/intersect.js';
import { shapesOf } from './glob/shape.js';
import type { Clause } from './model.js';

/** With `only`, it counts on that service's host alone. */
export type Reach = Pick<Clause, 'methods' | 'paths'> & { only?: string };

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
function jobArchives(rules: readonly SafetyRule[], index: number): Reach[] {
  const decides = (id: string, { command, job }: SafetyRule): boolean =>
    command === undefined && job !== undefined && matchesName(nameShapes(job).shapes, id);
  const rule = rules[index];
  if (rule?.action !== 'allow' || rule.job === undefined || !nameShapes(rule.job).exact) return [];
  return Object.entries(JOB_ARCHIVES).flatMap(([id, archive]) =>
    decides(id, rule) && rules.findIndex((other) => decides(id, other)) === index
      ? { ...archive, only: 'WebDAV' }
      : [],
  );
}

/** Every matcher that the rule sets must match. An `api` is the first three segments of a SCAPI path. */
function requestReach({ method, path, api, readOnlySearch }: SafetyRule): { reach: Reach[]; exact: boolean } {
  if ([method, path, api, readOnlySearch].every((matcher) => matcher === undefined))
    return { reach: [], exact: true };
  const names = nameShapes(method ?? '*');
  const methods = methodsOf(names).filter((name) => !readOnlySearch || name === 'POST');
  const limits = [path, api && `/${api}/{organizations,tenants}/**`].flatMap((glob) =>
    glob ? pathShapes(glob) : [],
  );
  if (readOnlySearch)
    limits.push({ shapes: [...OCAPI_SEARCHES, ...SCAPI_SEARCHES].flatMap(shapesOf), exact: true });
  if (limits.length === 0) limits.push(pathShapes('/**'));
  const paths = renderShapes(limits.map(({ shapes }) => shapes).reduce(intersectShapes));
  // Cutting the searches out of a rule would take thousands of patterns.
  const sparesSearches = readOnlySearch === false && methods.includes('POST');
  return {
    reach: [{ methods, paths, ...(api !== undefined && { only: 'SCAPI and SLAS' }) }],
    exact: names.exact && !sparesSearches && limits.every(({ exact }) => exact),
  };
}

export function reachOf(
  rules: readonly SafetyRule[],
  index: number,
  tenant: string | undefined,
): { reach: Reach[]; exact: boolean } {
  const rule = rules[index];
  if (rule?.job === undefined) return rule ? requestReach(rule) : { reach: [], exact: true };
  const ids = nameShapes(rule.job);
  return {
    reach: [...jobReach(ids, rule.action === 'allow', tenant), ...jobArchives(rules, index)],
    exact: ids.exact,
  };
}
