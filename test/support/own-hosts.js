// Stand-ins for a team's own servers, each of which demands a token.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './cli.js';

export const OWN_TOKEN = 'own-s3cr3t-token';

/** Whether a request has the token, as a bearer token or as the password of a login. */
function hasToken({ headers: { authorization = '' } }) {
  const [scheme, value = ''] = authorization.split(' ');
  return (
    (scheme === 'Basic'
      ? Buffer.from(value, 'base64')
          .toString()
          .replace(/^[^:]*:/, '')
      : value) === OWN_TOKEN
  );
}

export const withToken = (handle) => (request, response) =>
  hasToken(request)
    ? handle(request, response)
    : response.writeHead(401, { 'www-authenticate': 'Basic realm="own"' }).end();

/** Serves the repository `/shop.git`, which holds a README, with git's own server. */
export function gitServer(folder) {
  const repository = join(folder, 'served/shop.git');
  mkdirSync(repository, { recursive: true });
  writeFiles(repository, { README: 'hello from git\n' });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: repository,
      stdio: 'pipe',
    });
  git('init');
  git('add', '.');
  git('commit', '-m', 'First');
  return withToken((request, response) => {
    const [path, query = ''] = request.url.split('?');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: join(folder, 'served'),
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'a',
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin).on('error', () => {});
    backend.stdout.toArray().then((chunks) => {
      const output = Buffer.concat(chunks);
      const end = output.indexOf('\r\n\r\n');
      response.writeHead(200, {
        'content-type': /Content-Type: (.*)/.exec(output.toString('latin1', 0, end))?.[1] ?? 'text/plain',
      });
      response.end(output.subarray(end + 4));
    });
  });
}
