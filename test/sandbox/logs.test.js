import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, requestLine } from '../support/audit.js';
import { workspace, writeFiles } from '../support/cli.js';
import { usedByFirstRelease } from '../upgrade/stored.js';

/** Another project of the same user, whose instance is called dev too. `sync` stores one request of its own. */
function projectOf({ root, b2c }, customer) {
  const cwd = join(root, customer);
  writeFiles(cwd, {
    'dw.json': { name: 'dev', hostname: `${customer}.example.com` },
    'saved.log': `${requestLine(0, 'GET', `/${customer}`)}\n`,
  });
  return { cwd, sync: () => b2c(['audit', 'sync', '--from', 'saved.log'], { cwd }) };
}

async function listed({ b2c }, cwd, ...flags) {
  const { stdout, stderr, exitCode } = await b2c(['audit', 'list', '--no-sync', '--json', ...flags], { cwd });
  return exitCode === 0 ? jsonLines(stdout).map(({ action }) => action.split('/').at(-1)) : stderr;
}

test('two projects with one sandbox name each have their own log', async () => {
  const space = workspace();
  const [first, second] = [projectOf(space, 'first'), projectOf(space, 'second')];
  await first.sync();
  expect(await listed(space, space.home, '--name', 'b2c-dev')).toEqual(['first']);
  expect(await listed(space, second.cwd)).toMatch(/another project's/);

  await second.sync();
  expect(await listed(space, first.cwd)).toEqual(['first']);
  expect(await listed(space, second.cwd, '--name', 'b2c-dev')).toEqual(['second']);
  const choices = (await listed(space, space.home, '--name', 'b2c-dev')).match(/b2c-dev@\w+/g);
  const chosen = await Promise.all(choices.map((name) => listed(space, space.home, '--name', name)));
  expect(chosen).toEqual([['first'], ['second']]);
});

test('a log of 0.1.0 stays with the project that used it', async () => {
  const space = usedByFirstRelease();
  const newcomer = projectOf(space, 'newcomer');
  await newcomer.sync();
  expect(await listed(space, newcomer.cwd)).toEqual(['newcomer']);
  expect(await listed(space, space.project)).toEqual(['setup openshell', 'version1']);
});

test('a log of 0.1.0 follows a project that has moved', async () => {
  const space = usedByFirstRelease();
  const moved = join(space.root, 'moved');
  renameSync(space.project, moved);
  expect(await listed(space, moved)).toEqual([expect.any(String), 'version1']);
});
