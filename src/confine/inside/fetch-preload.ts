// Every Node program in a sandbox loads this first. Before Node 22.21, `fetch` ignores HTTPS_PROXY, so it gets a
// dispatcher that does not. That one is large, and loads with the first request.
import type { Dispatcher } from 'undici';
import { rerouteAgents } from './parts/http-agents.js';

const GLOBAL_DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const globals = globalThis as Record<symbol, unknown>;

function loaded(): Dispatcher {
  return (module.require(`${__dirname}/fetch-dispatcher.cjs`) as { dispatcher: Dispatcher }).dispatcher;
}

globals[GLOBAL_DISPATCHER] ??= new Proxy(
  {},
  {
    get(_, key) {
      const value: unknown = Reflect.get(loaded(), key);
      return typeof value === 'function' ? (value.bind(loaded()) as unknown) : value;
    },
  },
);

rerouteAgents();

// Node 22 needs none of this, but calls its own proxy support experimental at every start.
for (const print of process.listeners('warning')) {
  process.off('warning', print).on('warning', (warning) => {
    if (!('code' in warning && warning.code === 'UNDICI-EHPA')) print(warning);
  });
}
