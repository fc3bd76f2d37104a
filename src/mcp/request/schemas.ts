// The two files that users write. docs/schemas/ is made from these: `npx vitest run test/mcp/files --update`.
import * as z from 'zod';
import { UsageError } from '../../base/errors.js';
import { MAX_TIMEOUT_MS } from '../../guard/policy.js';
import { didYouMean } from '../../base/suggest.js';
import { Permission, Registry } from './permissions.js';

const word = z.string().min(1);
const words = z.array(word);

export const manifestSchema = z
  .object({
    name: word.max(100).describe('What consents and the audit log call the server.'),
    description: z.string().max(10_000),
    registry: z.enum(Registry).optional(),
    package_name: word.max(300).optional().describe('The name of the package in its registry.'),
    version: z
      .string()
      .regex(/^[A-Za-z\d][\w.+!-]*$/, 'must be one exact version, such as 1.2.3')
      .optional()
      .describe('The exact version to install. Without it, the latest is installed once and kept.'),
    bin: z
      .string()
      .regex(/^\w[\w.-]*$/, 'must be the name of a command, without a path')
      .optional()
      .describe("Which of the package's commands to start, if it has several."),
    command: z
      .union([word, words.min(1)])
      .optional()
      .describe('A command that is already installed, to start in place of the package.'),
    args: z.array(z.string()).optional().describe('More words of the command.'),
    permissions: z.array(z.enum(Permission)).default([]).describe('What the server may be granted.'),
  })
  .meta({
    title: 'MCP server manifest',
    anyOf: [{ required: ['registry', 'package_name'] }, { required: ['command'] }],
  });

const length = z.int().min(0).optional();
const toolSchema = z.strictObject({
  readOnly: z.boolean().optional().describe('Whether the tool only reads. False wins over true and hints.'),
  paths: words.optional().describe('The parameters that hold a path or an array of paths.'),
  requireString: z.record(z.string(), z.strictObject({ minLength: length, maxLength: length })).optional(),
  requireNumber: z
    .record(z.string(), z.strictObject({ min: z.number().optional(), max: z.number().optional() }))
    .optional(),
  forbidSubstrings: z.record(z.string(), words).optional(),
});

const patterns = z.array(z.string().trim().min(1));
export const guardSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1).optional().describe('The version of this format.'),
    allowActions: patterns.optional().describe('Tools to admit; * is any text. Absent: all. Empty: none.'),
    denyActions: patterns.optional().describe('Tools to refuse, whatever allowActions says.'),
    allowPaths: words.optional().describe('Where path parameters may lead, relative to this file.'),
    timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS).optional().describe('How long one call may take.'),
    maxActions: z.int().min(0).optional().describe('How many calls may reach the server in one run.'),
    readOnly: z.boolean().optional().describe('Refuse every tool that is not read-only.'),
    trustHints: z.boolean().optional().describe("Believe the server's readOnlyHint."),
    tools: z
      .record(z.string().trim(), toolSchema)
      .optional()
      .describe('Rules by tool name or pattern. Every entry that matches applies.'),
  })
  .meta({ title: 'MCP guard file' });

function explain(issue: z.core.$ZodIssue): [problem: string, hint?: string] {
  const where = issue.path.join('.');
  if (issue.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    const bounds = issue.path[2] === 'requireString' ? ['minLength', 'maxLength'] : ['min', 'max'];
    const shape = where ? toolSchema.shape : guardSchema.shape;
    const known = issue.path.length > 2 ? bounds : Object.keys(shape);
    return [`unknown key "${key}"${where && ` in ${where}`}`, didYouMean(key, known)];
  }
  if (issue.input === undefined) return [`${where} is missing`];
  if (issue.code === 'invalid_value' && issue.values.length > 1) {
    const given = typeof issue.input === 'string' ? issue.input : JSON.stringify(issue.input);
    const kind = issue.path[0] === 'permissions' ? 'permission' : where;
    return [`unknown ${kind} "${given}"`, didYouMean(given, issue.values.map(String))];
  }
  return [`${where || 'its content'}: ${issue.message.replace('Invalid input: ', '')}`];
}

/** Gives what the schema gives, or throws its first complaint, with `source` to name the file. */
export function parseWith<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  const result = schema.safeParse(value, { reportInput: true, jitless: true });
  if (result.success) return result.data;
  const [problem, hint] = result.error.issues.map(explain)[0] ?? ['it is not valid'];
  throw new UsageError(`${source}: ${problem}.`, hint);
}
