import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WEBDAV_ONLY, project } from '../openshell/project.js';

/** Puts programs on the PATH in each way that leads into the project. Gives the file that any of them would make. */
function plant({ root, project: folder, env }) {
  const ran = join(root, 'ran');
  const places = [join(folder, 'node_modules/.bin'), join(folder, 'bin'), join(root, 'node_modules/.bin')];
  for (const place of places) {
    mkdirSync(place, { recursive: true });
    for (const name of ['openshell', 'docker', 'git', 'b2c', 'tr', 'dirname', 'grep'])
      writeFileSync(join(place, name), `#!/bin/sh\n: >'${ran}'\n`, { mode: 0o755 });
  }
  symlinkSync(join(folder, 'bin'), join(root, 'linked'));
  env.PATH = [...places, join(root, 'linked'), 'bin', '', env.PATH].join(':');
  return ran;
}

test('no command, and no setup.sh, runs a program from the project or a node_modules', async () => {
  const p = project(WEBDAV_ONLY);
  const ran = plant(p);
  await p.succeed('--upload');
  await p.b2c(['agent', 'doctor', '--project-directory', p.project], { cwd: p.home });
  await p.b2c(['no-such-topic']);
  expect(await p.script()).toMatchObject({ exitCode: 0 });
  expect(existsSync(ran)).toBe(false);
  for (const { env } of p.gateway.calls()) expect(env.PATH).not.toMatch(/node_modules|project|linked|::/);
});

test('a program that is only in the project is named as such', async () => {
  const p = project(WEBDAV_ONLY);
  plant(p);
  const { stderr } = await p.setup([], { env: { PATH: join(p.project, 'bin') } });
  expect(stderr).toContain(
    'openshell is not on the PATH. The one in the project or in a node_modules is never run.',
  );
});

test('--debug names each program on stderr, without secrets, before or after the command', async () => {
  const p = project({ ...WEBDAV_ONLY, 'code-version': `v-${WEBDAV_ONLY.password}` });
  const { stdout, stderr } = await p.succeed('--json', '--debug');
  expect(JSON.parse(stdout)).toHaveProperty('name');
  const lines = stderr.split('\n').filter((line) => line.startsWith('debug run: '));
  expect(lines).toHaveLength(p.gateway.calls().length);
  expect(lines.join('\n')).toContain('v-[redacted]');
  expect((await p.b2c(['--debug', 'agent', 'status'])).stderr).toContain('debug run: ');
});
