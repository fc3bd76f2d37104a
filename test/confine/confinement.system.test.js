// What a confined command can and cannot reach, for the user who runs the tests and, if that is root, an ordinary one.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, linkSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { LOGINS, OCAPI, WEBDAV } from '../support/b2c-server.js';
import { ROOT, writeFiles } from '../support/cli.js';
import { at, bystander, sandbox, sandboxTest } from '../support/sandbox.js';

/** Like a user of a company's directory, this one is not in /etc/passwd. */
const STRANGER = 54321;
const USERS =
  process.getuid() === 0
    ? { root: 0, 'an ordinary user': STRANGER }
    : { 'an ordinary user': process.getuid() };

/** Runs a script as this user, from a copy of the program and of Node that the user can read. */
function shAs(uid, { root, project, env, server }, script, flags = []) {
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, part), join(root, 'program', part), { recursive: true });
  const node = process.execPath.startsWith('/usr/') ? process.execPath : join(root, 'program/node');
  if (!existsSync(node)) cpSync(process.execPath, node);
  if (uid === STRANGER) execFileSync('chown', ['-Rh', `${STRANGER}:${STRANGER}`, root]);
  return execa(node, [join(root, 'program/bin/b2c.js'), 'agent', 'run', ...flags, '--', 'sh', '-c', script], {
    ...(uid === STRANGER && { uid, gid: uid }),
    cwd: project,
    extendEnv: false,
    env: {
      ...env,
      NODE_EXTRA_CA_CERTS: server.ca,
      SFCC_PASSWORD: LOGINS.password,
      OTHER_TOKEN: 'other-s3cr3t',
    },
    stdin: 'ignore',
    reject: false,
    all: true,
  });
}

describe.each(Object.entries(USERS))('as %s', (_, uid) => {
  sandboxTest('it finds no secret in its environment, files, /proc or a response', async () => {
    const box = await sandbox({
      files: {
        '.env': 'OTHER=s3cr3t',
        'a/b/.env.production': 's3cr3t',
        'a/dw.json': { password: 's3cr3t' },
        'dw.json.bak': 's3cr3t',
        'locked/.env': 's3cr3t',
        'certs/staging.p12': 's3cr3t',
        'shared/values': 's3cr3t',
        '.npmrc': 'fund=false\n//registry.example.com/:_authToken=s3cr3t\n',
        '.git/config': '[remote "origin"]\n\turl = https://me:s3cr3t@git.example.com/a\n',
        'notes.txt': 'readable',
      },
    });
    const { project, home, root, state, server } = box;
    writeFiles(project, { 'conf/instance': { name: 'dev', ...server.config } });
    writeFiles(home, {
      '.ssh/id_rsa': 's3cr3t',
      '.mobify': { api_key: 's3cr3t' },
      '.local/share/b2c/auth-sessions.json': 's3cr3t',
    });
    symlinkSync('../shared/values', join(project, 'a/.env'));
    linkSync(join(project, 'dw.json'), join(project, 'hard-link'));
    chmodSync(join(project, 'locked'), 0o100);
    const { all } = await shAs(
      uid,
      box,
      `env; id -u; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; chmod 700 locked
       find ${root} /run ~ -type f -size -100k -exec cat {} +; ls ${state}
       grant=$(curl -sSi -u "$SFCC_CLIENT_ID:$SFCC_CLIENT_SECRET" -d a=b "${server.url}/dwsso/oauth2/access_token"); echo "$grant"
       curl -sSi -u "$SFCC_USERNAME:$SFCC_PASSWORD" ${server.url}${WEBDAV}/Logs/ ${server.url}${OCAPI}/sites`,
      ['--config', 'conf/instance'],
    );
    chmodSync(join(project, 'locked'), 0o700);
    for (const expected of [
      `\n${uid}\n`,
      'readable',
      'fund=false',
      'https://git.example.com/a',
      '"access_token"',
      '3 allowed',
    ])
      expect(all).toContain(expected);
    expect(all).toMatch(/b2c-openshell'?: No such file/);
    expect(all).not.toContain('s3cr3t');
  });

  sandboxTest('it reaches no second loopback server and no socket of the host', async () => {
    const box = await sandbox();
    const sockets = [join(box.project, 'service.sock'), join(box.home, 'agent.sock')];
    const [second, ...others] = await Promise.all([bystander(), ...sockets.map((path) => bystander(path))]);
    const { stdout } = await shAs(
      uid,
      box,
      `try() { curl -so /dev/null -w '%{http_code} ' "$@"; }
       try --noproxy '*' http://${second.host}; try --noproxy '*' ${box.server.url}
       try http://${second.host}; try --proxytunnel http://${second.host}; try https://${second.host}
       ${sockets.map((path) => `try --unix-socket ${path} http://localhost/`).join(';')}`,
      at('NONE'),
    );
    expect(stdout).toBe('000 000 403 403 403 000 000 ');
    expect([second, ...others].map(({ connections }) => connections)).toEqual([0, 0, 0]);
  });

  sandboxTest('Node knows who the user is', async () => {
    expect((await shAs(uid, await sandbox(), "node -p 'String(os.userInfo().uid)'")).stdout).toBe(`${uid}`);
  });

  sandboxTest('it writes to the project, its home and its own /tmp, and nowhere else', async () => {
    const box = await sandbox();
    const { stdout } = await shAs(
      uid,
      box,
      `for file in made ~/made "$(mktemp)" /made /usr/made dw.json; do (echo x > "$file") 2>/dev/null && echo yes || echo no; done
       echo x > ../beside; echo x > ${box.home}/made`,
    );
    expect(stdout.split('\n')).toEqual(['yes', 'yes', 'yes', 'no', 'no', 'no']);
    expect(readFileSync(join(box.project, 'made'), 'utf8')).toBe('x\n');
    expect([join(box.root, 'beside'), join(box.home, 'made')].filter(existsSync)).toEqual([]);
    expect((await shAs(uid, box, 'cat ~/made; ls -d /tmp/tmp.*')).stdout).toBe('x');
  });
});
