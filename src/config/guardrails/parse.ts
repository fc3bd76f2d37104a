// Turns the text of a guardrails.yaml into data. Whatever is wrong stops the command, and names the file and line.
import { type Document, LineCounter, isMap, isNode, isScalar, isSeq } from 'yaml';
import type * as z from 'zod';
import { UsageError, messageOf } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { readYaml } from '../../base/yaml.js';
import { type GuardrailsContent, guardrailsSchema } from './schema.js';

type Path = readonly PropertyKey[];

export interface Parsed {
  content: GuardrailsContent;
  /** The file and line of a key or an item, as in `sourceOf('limits', 0, 'level')`. */
  sourceOf: (...path: Path) => string;
}

const KINDS: Record<string, string> = {
  array: 'a list, as in ["a", "b"]',
  object: 'keys with values',
  string: 'text; put a number in quotes',
};

/** Where the last step of a path that exists is written. */
function offsetOf(yaml: Document, path: Path): number {
  let node: unknown = yaml.contents;
  let offset = yaml.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function nameOf(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return steps.join('').slice(1) || 'the file';
}

/** The fault, and on a second line what to do about it. A value is repeated only where a fixed word belongs. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    return `is not a known key\n${didYouMean(issue.keys[0] ?? '', known)}`;
  }
  const fault = issue.input === undefined ? 'is missing' : issue.input === null ? 'has no value' : undefined;
  if (issue.code === 'invalid_value') {
    const given = typeof issue.input === 'string' ? issue.input.slice(0, 40) : '';
    const hint = didYouMean(given, issue.values.map(String));
    return `${fault ?? (given ? `cannot be "${given}"` : 'is not a word')}\n${hint}`;
  }
  if (issue.code !== 'invalid_type') return undefined;
  return `${fault ?? 'has the wrong form'}\nIt takes ${KINDS[issue.expected] ?? `a ${issue.expected}`}.`;
}

export function parseGuardrails(saved: string, file: string): Parsed {
  // The library takes neither a lone CR for a line's end, nor a no-break space, as pasted from a page, for a space.
  const text = saved.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const lines = new LineCounter();
  const at = (offset: number): string => `${file}, line ${lines.linePos(offset).line}`;
  const broken = (offset: number, message: string, hint?: string): UsageError =>
    new UsageError(
      `${at(offset)}: ${message}.`,
      hint ?? 'Check the indentation, and put a value that starts with * in quotes.',
    );
  const yaml = readYaml(text, lines, broken);
  let data: unknown;
  try {
    data = yaml.toJS();
  } catch (error) {
    const alias = /: (\S+)$/.exec(messageOf(error))?.[1];
    throw broken(Math.max(0, text.indexOf(`*${alias}`)), messageOf(error));
  }
  if (data === null) throw new UsageError(`${file} is empty.`, 'Remove it, or start it with "version: 1".');

  const sourceOf = (...path: Path): string => at(offsetOf(yaml, path));
  const result = guardrailsSchema.safeParse(data, { error: explain, jitless: true });
  if (result.success) return { content: result.data, sourceOf };
  const { issues } = result.error;
  // A later format explains every other fault, and a misspelt key explains a missing one.
  const issue = (issues.find(({ path }) => path[0] === 'version') ??
    issues.find(({ code }) => code === 'unrecognized_keys') ??
    issues[0]) as z.core.$ZodIssue;
  const path = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const [fault, hint] = issue.message.split('\n');
  throw new UsageError(`${sourceOf(...path)}: ${nameOf(path)} ${fault}.`, hint);
}
