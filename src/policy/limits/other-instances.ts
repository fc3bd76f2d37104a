// A sandbox for one instance can reach another as an extra host, or by its tenant on a shared SCAPI host.
// The catalogue cannot tell what a request does there, so a limit on that instance closes more than it names.
import { DAV_READS, METHODS, OVERRIDE, anyCase } from '../../catalog/operation.js';
import type { Ceiling } from '../../config/guardrails/types.js';
import { nameShapes } from '../glob/from-minimatch.js';
import { shapesOverlap } from '../glob/shape.js';
import type { Clause } from '../model.js';
import { customerDataLimit, levelLimit } from './ceilings.js';

const CHANGING_METHODS = METHODS.filter((method) => !DAV_READS.some((read) => read === method));

/** Reads stay open, unless the limit could be about one. */
function closedMethods(ceiling: Ceiling): readonly string[] {
  const { rules = [], undo, codeVersions, mrtEnvironments, sandboxes } = ceiling;
  if (rules.length > 0 || customerDataLimit([ceiling])) return METHODS;
  return (levelLimit([ceiling]) ?? undo ?? codeVersions ?? mrtEnvironments ?? sandboxes)
    ? CHANGING_METHODS
    : [];
}

function refusals(ceiling: Ceiling, paths: string[], about: string): Clause[] {
  const methods = closedMethods(ceiling);
  if (methods.length === 0 || paths.length === 0) return [];
  const rule = `a limit on ${about}`;
  return [{ verdict: 'deny', origin: 'rule', rule, source: ceiling.source, methods, paths }];
}

export function otherInstanceClauses(ceiling: Ceiling): Clause[] {
  return refusals(ceiling, ['/**'], 'the instance at this extra host').flatMap((clause) =>
    clause.methods === METHODS ? clause : [clause, { ...clause, methods: DAV_READS, query: OVERRIDE }],
  );
}

export function otherTenantClauses(ceiling: Ceiling): Clause[] {
  const tenants = (ceiling.instances ?? [])
    .map((pattern) => pattern.replace(/^f_ecom_/i, '').replaceAll('-', '_'))
    .filter((pattern) => !pattern.includes('.'))
    .filter((pattern) => shapesOverlap(nameShapes(pattern).shapes, nameShapes('????_???').shapes));
  const paths = tenants.flatMap((tenant) =>
    ['organizations/f_ecom_', 'tenants/'].flatMap((start) =>
      ['', '/**'].map((end) => `/*/*/*/${anyCase(start + tenant)}${end}`),
    ),
  );
  return refusals(ceiling, paths, 'that tenant');
}
