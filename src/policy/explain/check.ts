// One answer to "would this request pass?", whether the configuration or a policy file is asked.
import { canonicalPath } from '../canonical.js';
import { decide } from '../decide.js';
import { withinUndoLimit } from '../limits/undo.js';
import type { PolicyDocument } from '../openshell/document.js';
import { Evaluator, type ProgramRequest, type Verdict } from '../openshell/evaluate.js';
import type { AccessPolicy } from '../model.js';

export interface Answer {
  allowed: boolean;
  reason: string;
  /** For a denial, the least change that would allow it. */
  remedy?: string;
}

export type Checker = (request: ProgramRequest) => Answer;

export function configurationChecker(policy: AccessPolicy): Checker {
  return (request) => {
    const { verdict, reason, remedy } = withinUndoLimit(decide(policy, request), policy, request);
    return { allowed: verdict === 'allow', reason, remedy: remedy?.text };
  };
}

function remedyIn(
  { by, key }: Verdict,
  { host, port, method, path, binary }: ProgramRequest,
): string | undefined {
  if (by === 'program')
    return `Add { path: ${JSON.stringify(binary ?? '/path/of/the/program')} } to the binaries of ${key}.`;
  if (by === 'deny') return 'Narrow or remove that deny rule: it wins over every allow rule.';
  const canonical = canonicalPath(path);
  if ('refusal' in canonical) return undefined;
  if (by === 'path') return `Set allow_encoded_slash: true on the endpoint in ${key}.`;
  const rule = `allow: { method: ${method}, path: ${JSON.stringify(canonical.path.replaceAll('*', '[*]'))} }`;
  return by === 'host'
    ? `Add an endpoint for ${host}:${port} with protocol: rest, enforcement: enforce and the rule ${rule}.`
    : `Add the rule ${rule} to an endpoint of ${key} whose own path holds it.`;
}

export function documentChecker(document: PolicyDocument): Checker {
  const evaluator = new Evaluator(document);
  return (request) => {
    const verdict = evaluator.evaluate(request);
    return {
      allowed: verdict.allowed,
      reason: verdict.reason,
      remedy: verdict.allowed ? undefined : remedyIn(verdict, request),
    };
  };
}
