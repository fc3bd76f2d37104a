import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { faithfulLine } from '../../src/mcp/relay/messages.ts';
import { NO_SANDBOX, manifest, mcpWorkspace } from './support/client.js';

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

const NEW_ERA = {
  _meta: {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'modern' },
  },
};
const textOf = ({ result }) => result.content[0].text;
const names = ({ result }) => result.tools.map(({ name }) => name);
const NEVER = { code: 'new Promise(() => {})' };

function guarded(guard, ...flags) {
  const space = mcpWorkspace({ 'guard.json': guard, 'src/a.txt': '' });
  const wire = space.wire(['probe.json', '--guard', 'guard.json', ...flags]);
  /** What the server has got so far, apart from the relay's own requests for its tools. */
  async function received() {
    const lines = JSON.parse(
      textOf(
        await wire.call('run', { code: 'state.lines.filter((line) => !/"id":"[\\w-]{36}"/.test(line))' }),
      ),
    );
    return lines.slice(0, -1);
  }
  return { ...space, ...wire, received };
}

describe('the guard', () => {
  test('hides denied tools on every page, and refuses them in both eras without a handshake', async () => {
    const { ask, call, received, audit, end, b2c } = guarded({ denyActions: ['dro*', 'fib', 'delte'] });
    const text = 'drop was denied: it matches the denied action "dro*".';
    const refusal = { content: [{ type: 'text', text }], isError: true };
    expect((await call('drop', { password: 's3cr3t' })).result).toEqual(refusal);
    expect((await call('drop', {}, NEW_ERA)).result).toEqual({ ...refusal, resultType: 'complete' });
    expect(await received()).toEqual([]);
    expect((await ask({ id: 1, method: 'tools/list' })).result).toEqual({ tools: [], nextCursor: '' });
    expect(names(await ask({ id: '1', method: 'tools/list', params: { cursor: '' } }))).toEqual([
      'run',
      'echo',
      'look',
    ]);

    const { stderr, exitCode } = await end();
    expect(exitCode).toBe(0);
    expect(stderr.match(/".*" matches no tool/g)).toEqual(['"delte" matches no tool']);
    expect(audit()).toMatchObject([
      { source: 'mcp', action: 'drop', outcome: 'denied', params_json: '{"password":"[redacted]"}' },
      { actor: 'modern', outcome: 'denied' },
      { action: 'run', outcome: 'success' },
    ]);
    expect((await b2c(['audit', 'verify', '--name', 'mcp-probe'])).exitCode).toBe(0);
  });

  test('validates arguments and paths, and keeps the budget', async () => {
    const { call, project } = guarded({
      allowPaths: ['src'],
      maxActions: 1,
      tools: { '*': { paths: ['path'] }, echo: { requireNumber: { n: { max: 3 } } } },
    });
    const path = join(project, 'src/a.txt');
    expect(textOf(await call('echo', { n: 4 }))).toMatch(/n must be at most 3/);
    expect(textOf(await call('echo', { n: 1, path: project }))).toMatch(/outside the allowed paths/);
    expect(textOf(await call('echo', { n: 1, path: 'src/a.txt' }))).toMatch(/absolute path/);
    expect(textOf(await call('echo', { n: 1, Path: '/etc' }))).toMatch(/letter case/);
    expect(JSON.parse(textOf(await call('echo', { n: 1, path })))).toEqual({ n: 1, path });
    expect(textOf(await call('echo', { n: 1 }))).toMatch(/budget/);
  });

  test("ignores the server's hints unless told to trust them", async () => {
    const { call, ask } = guarded({ readOnly: true, tools: { echo: { readOnly: true } } });
    expect(names(await ask({ id: 1, method: 'tools/list', params: { cursor: '' } }))).toEqual(['echo']);
    expect(textOf(await call('look', {}))).toMatch(/only read-only/);
  });

  test('fetches trusted hints itself, and again when the tools change', async () => {
    const tools = { run: { readOnly: true }, fib: { readOnly: false } };
    const { call, next } = guarded({ readOnly: true, trustHints: true, tools });
    expect(textOf(await call('look', {}, NEW_ERA))).toBe('{}');
    for (const name of ['fib', 'echo', 'unlisted'])
      expect(textOf(await call(name, {}))).toMatch(/only read-only/);
    const code = `(state.lookIsReadOnly = false, send({ method: 'notifications/tools/list_changed' }))`;
    expect((await call('run', { code })).method).toBe('notifications/tools/list_changed');
    await next();
    expect(textOf(await call('look', {}))).toMatch(/only read-only/);
  });

  test('cancels a call that times out, and drops its late answer', async () => {
    const { ask, call, received, audit } = guarded({ timeoutMs: 1500 });
    await ask({ id: 0, method: 'ping' });
    const late = await call('run', { code: 'new Promise((resolve) => (state.finish = resolve))' });
    expect(textOf(late)).toMatch(/timed out after 1500 ms/);
    expect((await call('run', { code: '(state.finish(), new Promise(setImmediate))' })).id).toBe(late.id + 1);
    expect(JSON.parse((await received())[2])).toMatchObject({ params: { requestId: late.id } });
    expect(audit()[0].outcome).toBe('timeout');
  });

  test('a question and its answer are one action, and no other call passes for an answer', async () => {
    const { call } = guarded({ maxActions: 1 });
    const args = { code: `state.answer({ resultType: 'input_required', requestState: 'one' })` };
    const repeat = { ...NEW_ERA, requestState: 'one', inputResponses: {} };
    expect((await call('run', args, NEW_ERA)).result.resultType).toBe('input_required');
    expect(textOf(await call('run', { code: '1' }, repeat))).toMatch(/budget/);
    expect(textOf(await call('run', args, { ...repeat, requestState: 'two' }))).toMatch(/budget/);
    expect((await call('run', args, repeat)).result.resultType).toBe('input_required');
  });

  test.for([
    ['2025-11-25', `{ task: { taskId: 'ID' } }`, {}],
    ['2026-07-28', `{ resultType: 'task', taskId: 'ID' }`, NEW_ERA],
  ])('a task of %s lasts no longer than a call may', async ([, shape, era]) => {
    const { ask, call, audit } = guarded({ timeoutMs: 2500 });
    await ask({ id: 0, method: 'ping' });
    const start = (id, status) =>
      call(
        'run',
        { code: `(state.tasks.${id} = '${status}', state.answer(${shape.replace('ID', id)}))` },
        era,
      );
    const get = (taskId) => ask({ id: taskId, method: 'tasks/get', params: { taskId, ...era } });
    await start('quick', 'completed');
    await start('slow', 'working');
    await expect
      .poll(() => audit().map(({ outcome }) => outcome), { timeout: 20_000 })
      .toEqual(['success', 'timeout']);
    expect((await get('quick')).result.status).toBe('completed');
    expect((await get('slow')).error.message).toMatch(/timed out/);
    expect(textOf(await call('run', { code: 'state.tasks.slow' }))).toBe('"cancelled"');
  });

  test('a task whose result the client has fetched is a success, though the server then forgets it', async () => {
    const { ask, call, audit, end } = guarded({ timeoutMs: 600_000 });
    await call('run', { code: `(state.tasks.a = 'working', state.answer({ task: { taskId: 'a' } }))` });
    await ask({ id: 1, method: 'tasks/result', params: { taskId: 'a' } });
    await end();
    expect(audit().map(({ outcome }) => outcome)).toEqual(['success']);
  });

  test('lets no call through in disguise', async () => {
    const { ask, received, audit } = guarded({ denyActions: ['drop'] });
    const drop = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'drop' } };
    const refused = [
      JSON.stringify([drop]),
      { ...drop, id: undefined },
      { ...drop, id: null },
      { ...drop, params: { name: ['drop'] } },
      { ...drop, params: { name: 'echo', Name: 'drop' } },
      { ...drop, method: 'ping', Method: 'tools/call' },
      '{"jsonrpc":',
    ];
    const codes = [];
    for (const message of refused) codes.push((await ask(message)).error.code);
    expect(codes).toEqual([-32600, -32600, -32600, -32602, -32602, -32600, -32700]);
    await ask('{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"drop","name":"echo"}}');
    await ask(`{"jsonrpc":"2.0","id":3,"method":"ping","x":\r${JSON.stringify(drop)}\r}`);
    expect((await received()).map((line) => JSON.parse(line))).toMatchObject([
      { params: { name: 'echo' } },
      { id: 3 },
    ]);
    expect(audit().filter(({ outcome }) => outcome === 'denied')).toHaveLength(5);
  });

  test('a forwarded line means what was checked, and is the same line if no key repeats', () => {
    const pair = fc.tuple(fc.constantFrom('a', 'b', '":', '\\'), fc.json({ maxDepth: 2 }));
    const holds = (pairs) => {
      const line = `{ ${pairs.map(([key, json]) => `${JSON.stringify(key)} : ${json}`).join()} }`;
      const isPlain = new Set(pairs.map(([key]) => key)).size === pairs.length;
      expect(faithfulLine(line, JSON.parse(line))).toBe(isPlain ? line : JSON.stringify(JSON.parse(line)));
    };
    fc.assert(fc.property(fc.array(pair, { maxLength: 3 }), holds), { seed: 1, numRuns: 300 });
  });
});

describe('everything else', () => {
  test('passes untouched, in both directions', async () => {
    const { ask, send, call, next, received, audit } = guarded({});
    const line =
      '{ "jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {"name":"echo","arguments":{"n":12345678901234567890}} }';
    await ask(line);
    expect((await ask({ id: 'b', method: 'prompts/list' })).error.code).toBe(-32601);
    const sampling = { id: 1000, method: 'sampling/createMessage' };
    expect(await call('run', { code: `send(${JSON.stringify(sampling)})` })).toMatchObject(sampling);
    await next();
    send({ id: 1000, result: { model: 'x' } });
    expect((await call('run', { code: 'nothing' })).result.isError).toBe(true);
    const lines = await received();
    expect([lines[0], JSON.parse(lines[3]).result]).toEqual([line, { model: 'x' }]);
    expect(audit()[2]).toMatchObject({
      outcome: 'error',
      outcome_detail: expect.stringContaining('not defined'),
    });
  });

  test('the roots are the grants, in both eras', async () => {
    const { call, received, project } = guarded({}, '--read', 'src');
    const roots = [{ uri: pathToFileURL(join(project, 'src')).href, name: 'src' }];
    await call('run', { code: `send({ id: 7, method: 'roots/list' })` });
    const inputResponses = { where: { roots: [{ uri: 'file:///' }] }, sure: { action: 'accept' } };
    await call('echo', {}, { ...NEW_ERA, inputResponses, requestState: 'opaque' });
    const [, answer, retry] = (await received()).map((line) => JSON.parse(line));
    expect(answer).toMatchObject({ id: 7, result: { roots } });
    expect(retry.params).toMatchObject({
      inputResponses: { ...inputResponses, where: { roots } },
      requestState: 'opaque',
    });
  });

  test('a cancelled call is audited and not answered, and an id in use is refused', async () => {
    const { ask, send, call, audit } = guarded({});
    send({ id: 1, method: 'tools/call', params: { name: 'run', arguments: NEVER } });
    expect((await ask({ id: 1, method: 'tools/list' })).error.message).toMatch(/in use/);
    send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    expect(textOf(await call('echo', {}))).toBe('{}');
    expect(audit()[0].outcome_detail).toMatch(/cancelled/);
  });
});

describe('a server that misbehaves', () => {
  const forever = (output) =>
    `(function more() { process.stdout.write(${output}, more); })() ?? new Promise(() => {})`;

  test.for([
    ['dies', 'process.exit(7)', /probe exited with code 7/, 7],
    ['never ends its line', forever(`'x'.repeat(1e6)`), /longer than the limit of 32 MiB/, 1],
    ['floods junk', forever(`'junk\\n'.repeat(100)`), /flooded its output/, 1],
    ['floods answers', forever(`'{"jsonrpc":"2.0","id":5,"result":1}\\n'.repeat(1e4)`), /flooded/, 1],
  ])('%s', async ([, code, message, exitCode]) => {
    const { call, child, audit } = guarded({});
    expect((await call('run', { code })).error.message).toMatch(message);
    expect(await child).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
    expect(audit()).toMatchObject([{ outcome: 'error' }]);
  });

  test('has a stray line dropped, but junk in place of an answer fails the call', async () => {
    const { call, end } = guarded({});
    expect(textOf(await call('run', { code: `console.log('\\x1b[2Jready') ?? 1` }))).toBe('1');
    const { error } = await call('run', { code: `console.log('{"oops"') ?? ${NEVER.code}` });
    expect(error.message).toMatch(/not JSON-RPC, and gave no answer/);
    expect((await end()).stderr).toContain('dropped: \\u001b[2Jready');
  });

  test('can log much, and without a line break, while calls go on', async () => {
    const { call } = guarded({});
    const slow = `new Promise((resolve) => setTimeout(resolve, 6000, 'done'))`;
    const chatter = `for (let n = 0; n < 2000; n++) console.log({ n }, '{"level":30}'); console.log('{"user": None}\\n{"jsonrpc":"2.0","id":1000,"method":"tools/ca'); process.stdout.write('50%')`;
    expect(textOf(await call('run', { code: `(() => { ${chatter}; return ${slow}; })()` }))).toBe('"done"');
  });

  test('is killed if it outstays its input', async () => {
    const { call, end } = guarded({});
    await call('run', { code: `void (process.on('SIGTERM', () => {}), setInterval(() => {}, 1000))` });
    expect((await end()).exitCode).toBe(0);
  });

  test('or ends before it has answered, which points to the grants', async () => {
    const { wire } = mcpWorkspace({
      'm.json': manifest({ command: 'node a.js' }),
      'a.js': 'require("./b.js")',
      'b.js': '',
    });
    const { error } = await wire(['m.json']).ask({ id: 1, method: 'ping' });
    expect(error.message).toMatch(/exited with code 1.*its own code, needs --read/);
  });

  test('or is not there', async () => {
    const { mcp } = mcpWorkspace({ 'gone.json': manifest({ command: 'no-such-server --stdio' }) });
    const { exitCode, stderr, stdout } = await mcp(['run', 'gone.json', '--yes']);
    expect([exitCode, stdout]).toEqual([127, '']);
    expect(stderr).toMatch(/no-such-server: command not found/);
  });
});
