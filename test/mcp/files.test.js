import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { MCPManifest, Permission, Registry } from '../../dist/index.js';
import { guardSchema, manifestSchema } from '../../src/mcp/request/schemas.ts';
import { ROOT } from '../support/cli.js';
import { mcpWorkspace } from './support/client.js';

const FIELDS = {
  name: 'Filesystem Server',
  description: 'Reads files.',
  registry: 'npm',
  package_name: '@example/files',
  permissions: ['mcp.ac.filesystem.read'],
};

describe('a manifest', () => {
  test('is the same from code, from JSON and as people type it', () => {
    const built = new MCPManifest({
      ...FIELDS,
      registry: Registry.NPM,
      permissions: [Permission.MCP_AC_FILESYSTEM_READ],
    });
    const typed = { ...FIELDS, registry: ' NPM', permissions: ['MCP.AC.Filesystem.Read '], version: null };
    const { project } = mcpWorkspace({
      'm.json': `\ufeff${JSON.stringify(typed, null, 2).replaceAll('\n', '\r\n')}`,
    });
    expect(MCPManifest.fromFile(join(project, 'm.json'))).toEqual(built);
    expect(MCPManifest.fromJson(JSON.stringify(built))).toEqual(built);
    expect(Object.keys(Permission)).toHaveLength(18);
  });

  test.for([{ command: 'node', args: ['a.js'] }, { exec_command: 'node a.js' }])(
    'can give its command as %j',
    (fields) => {
      expect(new MCPManifest({ ...FIELDS, ...fields })).toEqual(
        new MCPManifest({ ...FIELDS, command: ['node', 'a.js'] }),
      );
    },
  );

  test.for([
    [
      { permissions: ['mcp.ac.filesystem.reed'] },
      /unknown permission "mcp.ac.filesystem.reed".\n.*mean mcp.ac.filesystem.read/,
    ],
    [{ permissions: 'mcp.ac.location' }, /permissions: expected array/],
    [{ registry: 'cargo' }, /unknown registry "cargo".\n.*npm, pypi/],
    [{ name: undefined }, /name is missing/],
    [{ package_name: undefined }, /package_name is missing/],
    [{ package_name: '--registry=example.com' }, /not the name of a package/],
    [{ package_name: 'git+https://example.com/x' }, /not the name of a package/],
    [{ version: '^1.0.0' }, /one exact version/],
    [{ command: 'node "my server.js"' }, /no shell reads/],
    [{ args: ['.'] }, /args needs a command/],
    [{ command: 'npx', args: ['-y', 'files'] }, /npx cannot download in the sandbox/],
    [{ verison: '1.0.0' }, /"verison" is ignored. Did you mean version/],
  ])('with %j is not run', async ([change, message]) => {
    const { exitCode, stderr } = await mcpWorkspace({ 'm.json': { ...FIELDS, ...change } }).mcp([
      'run',
      'm.json',
    ]);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

test.for([
  [{ denyAction: ['a'] }, /unknown key "denyAction".\n.*mean denyActions/],
  [{ denyActions: 'a' }, /denyActions: expected array/],
  [{ readOnly: 'true' }, /readOnly: expected boolean/],
  [{ version: 2 }, /version: expected 1/],
  [{ tools: { a: { readonly: true } } }, /"readonly" in tools.a.\n.*mean readOnly/],
  [{ tools: { a: { requireString: { b: { max: 1 } } } } }, /minLength, maxLength/],
  [{ tools: { a: { requireNumber: { b: { min: 2, max: 1 } } } } }, /tools.a: .*not above/],
  [{ allowPaths: ['.'] }, /would check nothing/],
  ['{"denyActions":["a"],"denyActions":["b"]}', /a key twice/],
  ['{\n"denyActions":["a",]}', /line 2/],
])('the guard file %j is refused', async ([guard, message]) => {
  const { mcp } = mcpWorkspace({ 'g.json': guard });
  const { exitCode, stderr } = await mcp(['run', 'probe.json', '--guard', 'g.json', '--yes']);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

describe('the JSON Schemas', () => {
  test.for([
    ['manifest', manifestSchema],
    ['guard', guardSchema],
  ])('%s is current', async ([name, schema]) => {
    const filepath = join(ROOT, `docs/schemas/mcp-${name}.schema.json`);
    const json = JSON.stringify(z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }), null, 2);
    await expect(await format(json, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(
      filepath,
    );
  });

  test('accept the examples', async () => {
    const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/sdk/validation/ajv');
    const read = (file) => JSON.parse(readFileSync(join(ROOT, 'examples/mcp', file), 'utf8'));
    for (const file of readdirSync(join(ROOT, 'examples/mcp')).filter((name) => name.endsWith('.json'))) {
      const validate = new AjvJsonSchemaValidator().getValidator(read(read(file).$schema));
      expect(validate(read(file)).valid, file).toBe(true);
      expect(validate({ name: 'a', description: 'No package, and no guard.' }).valid).toBe(false);
    }
  });
});
