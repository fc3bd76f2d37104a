import { type Document, LineCounter, isMap, isNode, isScalar } from 'yaml';
import type * as z from 'zod';
import { UsageError, messageOf } from '../../../base/errors.js';
import { nearest } from '../../../base/suggest.js';
import type { PolicyDocument } from '../document.js';
import { FIELD_NAMES, policySchema } from './schema.js';
import { type Location, type Problem, unacceptable, unreadable } from './validate.js';
import { readYaml } from '../../../base/yaml.js';

const MAX_SHOWN = 10;
/** How many values a policy may hold once its aliases are spelt out. */
const MAX_VALUES = 500_000;

/** Where a location starts in the text: at its key if it has one, else at the nearest thing around it. */
function offsetOf(yaml: Document, at: Location): number {
  const parent = yaml.getIn(at.slice(0, -1), true);
  const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === at.at(-1));
  const node = pair ? pair.key : yaml.getIn(at, true);
  if (isNode(node) && node.range) return node.range[0];
  return at.length > 0 ? offsetOf(yaml, at.slice(0, -1)) : 0;
}

function toProblems(issue: z.core.$ZodIssue): Problem[] {
  const at = issue.path.filter((step) => typeof step !== 'symbol');
  if (issue.code !== 'unrecognized_keys') {
    return [
      { at, message: `${at.findLast((step) => typeof step === 'string') ?? 'a policy'}: ${issue.message}` },
    ];
  }
  return issue.keys.map((key) => {
    const guess = nearest(key, FIELD_NAMES);
    const hint = guess === key ? ' here. Check its indentation' : guess ? `. Did you mean ${guess}?` : '';
    return { at: [...at, key], message: `"${key}" is not a field${hint}` };
  });
}

function toData(yaml: Document): unknown {
  const data: unknown = yaml.toJS();
  let values = 0;
  // An alias shares its target, so only a walk shows how large the data really is.
  JSON.stringify(data, (_, value: unknown) => {
    if (++values > MAX_VALUES) throw new Error(`it holds more than ${MAX_VALUES} values`);
    return value;
  });
  return data;
}

/** Reads a policy that has a meaning. `refusals` says why a gateway would not take it all the same. */
export function readPolicy(
  text: string,
  fileName: string,
): { document: PolicyDocument; refusals(): string[] } {
  const lineCounter = new LineCounter();
  const line = (offset: number, message: string): string =>
    `${fileName}, line ${lineCounter.linePos(offset).line}: ${message}`;
  const yaml = readYaml(text, lineCounter, (offset, message) => invalid(fileName, [line(offset, message)]));
  const locate = (problems: Problem[]): string[] =>
    problems.slice(0, MAX_SHOWN).map(({ at, message }) => line(offsetOf(yaml, at), message));

  let data: unknown;
  try {
    data = toData(yaml);
  } catch (error) {
    throw invalid(fileName, [messageOf(error)]);
  }
  const parsed = policySchema.safeParse(data);
  const problems = parsed.success ? unreadable(parsed.data) : parsed.error.issues.flatMap(toProblems);
  if (!parsed.success || problems.length > 0) throw invalid(fileName, locate(problems));
  return { document: parsed.data, refusals: () => locate(unacceptable(parsed.data)) };
}

function invalid(fileName: string, problems: readonly string[]): UsageError {
  return new UsageError([`${fileName} is not a valid OpenShell policy.`, ...problems].join('\n'));
}

/** Reads a policy that a gateway would take. */
export function parsePolicy(text: string, fileName: string): PolicyDocument {
  const policy = readPolicy(text, fileName);
  const refusals = policy.refusals();
  if (refusals.length > 0) throw invalid(fileName, refusals);
  return policy.document;
}
