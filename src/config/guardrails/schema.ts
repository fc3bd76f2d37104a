// The format of guardrails.yaml. A new key is one line here: its type, its errors and docs/schemas/ follow from it.
// To write docs/schemas/guardrails.schema.json anew: npx vitest run test/config/guardrails --update
import * as z from 'zod';
import { CUSTOMER_DATA_MODES, SAFETY_LEVELS } from '../../base/levels.js';
import { agentSchema, hostSchema } from './declared-schema.js';
import { list, oneOf, patterns, text } from './parts.js';

const level = oneOf(SAFETY_LEVELS);
const customerData = oneOf(CUSTOMER_DATA_MODES);

const rule = z
  .strictObject({
    action: oneOf(['block', 'confirm']),
    command: text.optional().describe('A command of the B2C CLI, such as sandbox:delete.'),
    job: text.optional().describe('A job id.'),
    path: text.optional().describe('The whole path of a request, in which ** is any number of segments.'),
    method: text.optional(),
    api: text.optional().describe('A SCAPI API, such as product/products/v1.'),
    operationId: text.optional().describe('A SCAPI operation, which only the B2C CLI can tell.'),
    readOnlySearch: z.boolean().optional(),
    description: z.string().optional(),
  })
  .refine(
    ({ command, job, path, method, api, operationId }) =>
      command ?? job ?? path ?? method ?? api ?? operationId,
    'needs a command, job, path or method',
  );

const limit = z.strictObject({
  instances: patterns()
    .min(1, 'is empty. To limit every instance, leave it out')
    .optional()
    .describe('Hostnames, WebDAV hostnames or tenants that this entry is for. Left out: all.'),
  level: level.optional().describe('The loosest safety level.'),
  rules: z.array(rule).optional().describe('Safety Mode rules that nothing can overrule.'),
  extraHosts: patterns().optional().describe('No other extra host may be opened.'),
  customerData: customerData.optional().describe('The loosest way to treat customer data.'),
  undo: oneOf(['required']).optional().describe('A write that cannot be undone is refused.'),
  codeVersions: patterns().optional().describe('Writes reach only these code versions.'),
  mrtEnvironments: patterns('PROJECT/ENVIRONMENT')
    .optional()
    .describe('Writes reach only these Managed Runtime environments, as PROJECT/ENVIRONMENT.'),
  sandboxes: patterns().optional().describe('Writes reach only these on-demand sandboxes.'),
});

const defaults = z.strictObject({
  level: level.optional(),
  customerData: customerData.optional(),
});

const fieldName = text.regex(/^\p{L}[\p{L}\d_ -]*$/u, 'is not the name of one field, such as c_loyaltyId');

const customerFields = z.strictObject({
  mask: list(fieldName).describe('Fields to mask, besides those that B2C Commerce defines.'),
  keep: list(fieldName).describe('Fields to leave as they are, unless another file masks them.'),
});

export const guardrailsSchema = z
  .strictObject({
    version: z.literal([1, '1'], 'is not 1. A later format needs a later b2c-openshell').optional(),
    limits: list(limit).describe('What nothing can loosen. Every entry that matches the instance applies.'),
    defaults: defaults
      .nullish()
      .describe("What holds where no flag says otherwise. The project's file comes first."),
    customerFields: customerFields.nullish().describe('Your own fields, for `customerData: mask`.'),
    hosts: list(hostSchema).describe('Hosts of your own, which every sandbox can reach.'),
    agents: list(agentSchema).describe('Coding agents and model gateways, for --agent.'),
  })
  .meta({ title: 'b2c-openshell guardrails' });

export type GuardrailsContent = z.output<typeof guardrailsSchema>;
export type LimitEntry = z.output<typeof limit>;
export type Defaults = z.output<typeof defaults>;
