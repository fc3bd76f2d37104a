#!/usr/bin/env node
// An MCP server that does as it is told, so that tests can see what a server can reach and what the relay does.
const { createInterface } = require('node:readline');

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value ?? null) }] });
const tool = (name, readOnlyHint) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint },
});
/** `answer(result)` makes a call end with that very result. `extra` is a further tool to list. */
const state = {
  lines: [],
  lookIsReadOnly: true,
  tasks: {},
  answer: (result) => ({ verbatim: result }),
  extra: JSON.parse(process.env.EXTRA_TOOL ?? '[]'),
};

const helpers = {
  fs: require('node:fs'),
  connect: (host, port) =>
    new Promise((resolve, reject) => {
      const socket = require('node:net').connect(port, host, () => resolve(socket.destroy() && 'connected'));
      socket.on('error', reject).setTimeout(3000, () => reject(new Error('no answer')));
    }),
  send,
  state,
  require,
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'probe', version: '1' },
  }),
  ping: () => ({}),
  'server/discover': () => ({
    resultType: 'complete',
    supportedVersions: ['2026-07-28'],
    capabilities: { tools: {} },
    ttlMs: 0,
    cacheScope: 'private',
  }),
  'tools/list': ({ cursor }) =>
    cursor === undefined
      ? { tools: [tool('drop')].concat(state.extra), nextCursor: '' }
      : { tools: [tool('run'), tool('echo'), tool('look', state.lookIsReadOnly), tool('fib', true)] },
  'tasks/get': ({ taskId }) => ({ taskId, status: state.tasks[taskId] }),
  'tasks/result': ({ taskId }) => (delete state.tasks[taskId], text('done')),
  'tasks/cancel': ({ taskId }) => ({ taskId, status: (state.tasks[taskId] = 'cancelled') }),
  async 'tools/call'({ name, arguments: args }) {
    if (name !== 'run') return text(args);
    try {
      const value = await new Function(...Object.keys(helpers), `return ${args.code}`)(
        ...Object.values(helpers),
      );
      return value?.verbatim ?? text(value);
    } catch (error) {
      return { ...text(args.inFull ? error.message : (error.code ?? error.message)), isError: true };
    }
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  state.lines.push(line);
  const { id, method, params = {} } = JSON.parse(line);
  if (id === undefined || !method) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: 'Method not found' } });
  const era = params._meta?.['io.modelcontextprotocol/protocolVersion'] && { resultType: 'complete' };
  send({ id, result: { ...era, ...(await methods[method](params)) } });
});
