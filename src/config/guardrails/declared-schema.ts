// The entries of guardrails.yaml that open something: `hosts` and `agents`.
import * as z from 'zod';
import { parseAddress } from '../../base/address.js';
import { unlessThrown } from '../../base/errors.js';
import { SAFETY_LEVELS } from '../../base/levels.js';
import { isModelUrl } from '../../catalog/agents/model-api.js';
import { METHODS } from '../../catalog/operation.js';
import { isRequestPath } from '../../catalog/own-host.js';
import { oneOf, text } from './parts.js';

const variable = text.regex(
  /^[A-Z][A-Z0-9_]{0,63}$/,
  'is not the name of a variable\nGive the name in capitals, as in GIT_TOKEN, and never the secret itself.',
);
const MAX_ENTRIES = 200;
const limited = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(MAX_ENTRIES, `has more than ${MAX_ENTRIES} entries`);

const request = z.strictObject({
  method: oneOf(METHODS),
  path: text
    .refine(
      isRequestPath,
      'is not a path\nStart it with /, and leave out the query. * is any text in a segment, and /** any number of segments.',
    )
    .refine((path) => path.split('*').length <= 12, 'has too many wildcards'),
});

const inHeader = {
  env: variable.describe('The variable that holds the secret on your machine.'),
  header: text
    .regex(
      /^(?!(host|content-length|transfer-encoding|connection)$)[a-z][\w-]*$/i,
      'is not a header that can carry a secret',
    )
    .optional()
    .describe('The header that carries it. Left out: Authorization.'),
  prefix: z
    .string()
    .regex(/^[!-~]{0,40} ?$/, 'is not a word such as "Bearer "')
    .optional()
    .describe('What stands before it in the header.'),
};

const isHost = (host: string): boolean => unlessThrown(() => parseAddress(host, '')) !== undefined;

export const hostSchema = z
  .strictObject({
    preset: oneOf(['npm', 'pypi'])
      .optional()
      .describe('The registry that your own npm or pip is set up for.'),
    host: text
      .refine(isHost, 'is not a host\nGive HOST or HOST:PORT, with no wildcard, user or password.')
      .refine(
        (host) => !/\/./.test(host.replace(/^\w+:\/\//, '')),
        'has a path\nAn entry opens the whole host. Paths go under allow.',
      )
      .optional(),
    level: oneOf(SAFETY_LEVELS).optional().describe("This host's own level. Left out: the sandbox's."),
    allow: limited(request).optional().describe('Requests that pass whatever the level.'),
    secret: z
      .strictObject(inHeader)
      .optional()
      .describe('It stays outside the sandbox, and goes to this host alone.'),
  })
  .refine(({ preset, host }) => preset ?? host, 'has neither host nor preset')
  .refine(
    ({ preset, ...rest }) => !preset || Object.keys(rest).length === 0,
    'has a preset, which takes no other key',
  );

const model = z.strictObject({
  url: text.refine(
    isModelUrl,
    'is not the address of a model\nGive an https URL without a query. Only this machine can be reached by http.',
  ),
  urlVariable: variable.optional().describe('The variable that tells the agent this URL.'),
  requests: limited(request)
    .optional()
    .describe('What is open below the URL, at every level. Left out: every GET and POST.'),
});

const login = z.strictObject({
  ...inHeader,
  as: variable.optional().describe('The variable in which the agent expects it, if that is another.'),
  description: text.optional(),
});

const name = text
  .toLowerCase()
  .regex(/^[a-z][a-z0-9-]{0,39}$/, 'is not a name of letters, digits and dashes');
const files = z.record(
  z.string().regex(/^(?!(.*\/)?\.+(\/|$))[\w.-]+(\/[\w.-]+)*$/),
  z.union([z.string(), z.record(z.string(), z.unknown())], 'is neither text nor keys with values'),
  { error: (issue) => (issue.code === 'invalid_key' ? 'is not a path below the home folder' : undefined) },
);

export const agentSchema = z.strictObject({
  name: name.describe('The value of --agent.'),
  extends: name.optional().describe('A built-in agent, which gives every key that is left out here.'),
  title: text.regex(/^[\p{L}\p{N} ._-]+$/u, 'holds more than letters, digits and spaces').optional(),
  program: text
    .regex(/^\w[\w.-]*$/, 'is not the name of a command')
    .optional()
    .describe('The command that starts it. Left out: the name.'),
  npmPackage: text
    .regex(/^(@\w[\w.-]*\/)?\w[\w.-]*(@\w[\w.-]*)?$/, 'is not an npm package')
    .optional()
    .describe('What setup installs in the image.'),
  needsInstallScript: z.boolean().optional(),
  executables: limited(text.regex(/^[\w@/*.-]+$/, 'is not a path'))
    .optional()
    .describe(
      'Under OpenShell, the programs that may reach the model: absolute, or below npm root. Left out: all.',
    ),
  logins: limited(login).min(1, 'is empty').optional().describe('The first whose variable is set is used.'),
  model: model.optional(),
  environment: z
    .record(variable, z.union([z.string(), z.number(), z.boolean()], 'is not text'), {
      error: (issue) => (issue.code === 'invalid_key' ? 'is not the name of a variable' : undefined),
    })
    .optional(),
  files: files.optional().describe("Files for the sandbox's home: text, or keys with values for JSON."),
  mcpFiles: files.optional().describe('What --mcp adds to those files.'),
});

export type HostEntry = z.output<typeof hostSchema>;
export type AgentEntry = z.output<typeof agentSchema>;
