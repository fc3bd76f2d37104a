import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished, test } from 'vitest';
import { isJournals } from '../../src/audit/requests.js';
import { confinementProblem } from '../../src/confine/requirements.js';
import { jsonLines } from './audit.js';
import { TOKEN, startB2c } from './b2c-server.js';
import { workspace, writeFiles } from './cli.js';

const problem = process.platform === 'linux' ? confinementProblem()?.message : 'these tests need Linux';

/** A test that needs the OS sandbox and these programs. Where one is missing, it is skipped with the reason. */
export function sandboxTest(name, run, programs = []) {
  test(name, (context) => {
    const missing = ['curl', 'openssl', ...programs].find(
      (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0,
    );
    if (problem ?? missing) context.skip(problem ?? `${missing} is not installed`);
    return run(context);
  });
}

/** What every script of `sandbox().sh` can use. `call` prints the status after the body, and `status` prints it alone. */
export const PRELUDE = `
B2C="https://$SFCC_SERVER"
call() { curl -sS -w '%{http_code}\\n' "$@"; }
status() { call -o /dev/null "$@"; }
dav() { status -u "$SFCC_USERNAME:$SFCC_PASSWORD" "$@"; }
grant() { curl -sS -u "$SFCC_CLIENT_ID:$SFCC_CLIENT_SECRET" -d grant_type=client_credentials "https://$SFCC_ACCOUNT_MANAGER_HOST${TOKEN}"; }
token() { grant | sed 's/.*"access_token":"\\([^"]*\\)".*/\\1/'; }
`;

/** A workspace whose dw.json leads to a stand-in. `sh(script, flags)` runs a script with `b2c agent run`. */
export async function sandbox({ files = {}, config = {}, ...serverOptions } = {}) {
  const space = workspace(files);
  const server = await startB2c(space.root, serverOptions);
  onTestFinished(() => server.close());
  const configure = (more) =>
    writeFiles(space.project, { 'dw.json': { name: 'dev', ...server.config, ...config, ...more } });
  configure();
  const run = (command, flags = [], options = {}) =>
    space.b2c(['agent', 'run', ...flags, '--', ...command], {
      stdin: 'ignore',
      ...options,
      env: { NODE_EXTRA_CA_CERTS: server.ca, ...options.env },
    });
  const sh = (script, flags, options) => run(['sh', '-c', PRELUDE + script], flags, options);
  const audit = async () => {
    const { stdout } = await space.b2c(['audit', 'list', '--name', 'b2c-dev', '--json']);
    return jsonLines(stdout).filter((entry) => !isJournals(entry));
  };
  const seen = () => server.requests.map(({ method, url }) => `${method} ${url}`);
  return { ...space, server, configure, run, sh, audit, seen };
}

export const at = (level) => ['--safety-level', level];

/** A plain HTTP server that counts its connections. It takes a Unix socket's path, or else a port of loopback. */
export async function bystander(path) {
  const server = createServer((request, response) =>
    response.end(`bystander ${request.headers.authorization ?? ''}\n`),
  );
  const state = { connections: 0 };
  server.on('connection', () => (state.connections += 1));
  await once(path ? server.listen(path) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(state, { host: `127.0.0.1:${server.address().port}` });
}

/** Resolves with the match once a running command's stream has printed it. */
export function printed(stream, pattern) {
  let text = '';
  return new Promise((resolve, reject) => {
    stream.on('data', (chunk) => pattern.test((text += chunk)) && resolve(pattern.exec(text)));
    stream.on('end', () => reject(new Error(`${pattern} was never printed: ${text}`)));
  });
}
