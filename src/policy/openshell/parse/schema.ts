import * as z from 'zod';
import type { PolicyDocument } from '../document.js';

const text = z.string().optional();
const texts = z.array(z.string()).optional();
const flag = z.boolean().optional();
const port = z.int().min(0).max(65535);
/** Fields of the protocols that go by the body, which are OpenShell's to check. */
const opaque = <Name extends string>(...names: Name[]): Record<Name, z.ZodOptional<z.ZodUnknown>> =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional()])) as Record<
    Name,
    z.ZodOptional<z.ZodUnknown>
  >;

const rule = z.strictObject({
  method: text,
  path: text,
  query: z.record(z.string(), z.union([z.string(), z.strictObject({ any: z.array(z.string()) })])).optional(),
  ...opaque('command', 'operation_type', 'operation_name', 'fields', 'tool', 'params'),
});

const endpoint = z.strictObject({
  host: text,
  port: port.optional(),
  ports: z.array(port).optional(),
  path: text,
  protocol: text,
  enforcement: text,
  tls: text,
  access: text,
  rules: z.array(z.strictObject({ allow: rule })).optional(),
  deny_rules: z.array(rule).optional(),
  allowed_ips: texts,
  allow_encoded_slash: flag,
  credential_binding: z.strictObject({ provider: z.string() }).optional(),
  request_body_credential_rewrite: flag,
  websocket_credential_rewrite: flag,
  allow_uninspected_credentials: flag,
  ...opaque('persisted_queries', 'graphql_persisted_queries', 'graphql_max_body_bytes', 'json_rpc', 'mcp'),
  ...opaque('credential_signing', 'signing_service', 'signing_region'),
});

const networkRule = z.strictObject({
  name: text,
  endpoints: z.array(endpoint).optional(),
  binaries: z.array(z.strictObject({ path: z.string(), ...opaque('harness') })).optional(),
});

export const policySchema: z.ZodType<PolicyDocument> = z.strictObject({
  version: z.literal(1),
  filesystem_policy: z
    .strictObject({ include_workdir: flag, read_only: texts, read_write: texts })
    .optional(),
  landlock: z.strictObject({ compatibility: text }).optional(),
  process: z.strictObject({ run_as_user: text, run_as_group: text }).optional(),
  network_policies: z.record(z.string(), networkRule).optional(),
  network_middlewares: z.record(z.string(), z.unknown()).optional(),
});

/** The field names of the policy's objects, for telling a user what a misspelt one should be. */
export const FIELD_NAMES = [
  ...[rule, endpoint, networkRule].flatMap(({ shape }) => Object.keys(shape)),
  'version',
  'filesystem_policy',
  'include_workdir',
  'read_only',
  'read_write',
  'landlock',
  'process',
  'network_policies',
  'allow',
  'provider',
  'compatibility',
  'run_as_user',
  'run_as_group',
];
