import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { openStore } from './stand-ins/store.js';

/**
 * Puts stateful stand-ins for `openshell` and `docker` first on the PATH of `env`, with their state below `root`.
 * It takes a `workspace()` as it is. The gateway starts empty and connected.
 */
export function standIns({ root, env }) {
  const store = openStore(join(root, 'stand-ins'));
  const [bin, callsFile] = [join(store.folder, 'bin'), join(store.folder, 'calls.jsonl')];
  mkdirSync(bin, { recursive: true });
  writeFileSync(callsFile, '');
  for (const program of ['openshell', 'docker']) {
    const words = [process.execPath, join(import.meta.dirname, 'stand-ins', `${program}.js`), store.folder];
    const script = `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(' ')} "$@"\n`;
    writeFileSync(join(bin, program), script, { mode: 0o755 });
  }
  env.PATH = `${bin}${delimiter}${env.PATH}`;

  const calls = () => readFileSync(callsFile, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  return {
    /** `get`, `put`, `names` and `all` for sandboxes, providers, profiles, images and registry; `inSandbox`. */
    store,
    /** Every call so far, as `{ argv, env, changes }`. */
    calls,
    /** The calls that change something, as lines of text. */
    changes: () => calls().flatMap((call) => (call.changes ? call.argv.join(' ') : [])),
    forgetCalls: () => writeFileSync(callsFile, ''),
    /**
     * Sets any of: version, gatewayVersion, gateways (names; the first is active), status, authentication, remote
     * (pulls only pushed images), publicImages, pendingDeletePolls, pageSize, globalPolicy, createError, dockerDown,
     * driver, workspace (the only one), settings (the gateway's own),
     * created (fields of each new sandbox), unloaded (`failed` or `pending`: what becomes of each policy that is set).
     */
    configure: (values) => store.put('control', 'config', { ...store.config(), ...values }),
    /** The next call whose text holds `match` fails `before` or `after` its effect, or does `hang`. */
    failOnce: (match, when = 'before', message = 'Error:   × transport error') =>
      store.put('control', 'fault', { match, when, message }),
    /** A sandbox that something else made. */
    addSandbox(name, fields = {}) {
      const policy = { version: 1, filesystem_policy: { read_only: [], read_write: [] } };
      const blank = {
        phase: 'Ready',
        labels: {},
        env: {},
        providers: [],
        settings: {},
        policy,
        policyVersion: 1,
      };
      store.put('sandboxes', name, { id: `id-of-${name}`, name, ...blank, ...fields });
      mkdirSync(store.inSandbox(name, '.'), { recursive: true });
    },
    /** Adds lines to what `openshell logs` prints. */
    log: (name, lines) => appendFileSync(store.logFile(name), lines.map((line) => `${line}\n`).join('')),
  };
}
