import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openLog } from '../../src/audit/log.js';
import { logFiles } from '../../src/audit/store/files.js';
import { workspace } from './cli.js';

/** 2026-10-26 09:00:00 UTC. */
export const START = 1793005200000;

export function event(fields = {}) {
  return {
    timestamp_ms: START,
    source: 'agent-run',
    actor: 'agent',
    action: 'GET https://api.example.com/a',
    params_json: '{}',
    duration_ms: 0,
    outcome: 'success',
    outcome_detail: null,
    ...fields,
  };
}

/** A line of `openshell logs` about a request, `ms` after the start. */
export function requestLine(ms, method, path, verdict = 'ALLOWED', host = 'api.example.com') {
  const reason = ` [reason:L7_REQUEST deny ${method} ${host}:443${path} reason=${method} ${path} not permitted by policy]`;
  const message = `HTTP:${method} [INFO] ${verdict} ${method} http://${host}:443${path} [policy:key engine:l7]`;
  return logLine(ms, message + (verdict === 'DENIED' ? reason : ''));
}

export function logLine(ms, message) {
  return `[${((START + ms) / 1000).toFixed(3)}] [sandbox] [OCSF ] [ocsf] ${message}`;
}

export function jsonLines(text) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** A `workspace()` whose state folder this process shares with the CLI. */
export function auditWorkspace(files) {
  const space = workspace(files);
  vi.stubEnv('XDG_STATE_HOME', join(space.home, '.local/state'));
  onTestFinished(() => vi.unstubAllEnvs());
  return {
    ...space,
    /** Appends events, given as what differs from `event()`, and returns the log's files. */
    async write(name, events) {
      const log = await openLog(name);
      await log.appendAll(() => events.map(event));
      return logFiles(name);
    },
    stored: (name) => jsonLines(readFileSync(logFiles(name).log, 'utf8')),
  };
}
