// The tools of the host run inside, in the same version. mise and pnpm are the real ones; their installs are made up.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { ROOT, writeFiles } from '../support/cli.js';
import { sandbox, sandboxTest } from '../support/sandbox.js';

function writePrograms(folder, programs) {
  for (const [name, script] of Object.entries(programs)) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
  }
}

function writeLinks(folder, links) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(target, join(folder, name));
  }
}

/** Both sides of a project whose PATH starts with these folders of the home. Each gives a script's output. */
function sides({ sh, env, home, project }, folders, more = {}) {
  const PATH = [...folders.map((folder) => join(home, folder)), env.PATH].join(':');
  const options = { cwd: project, env: { ...env, PATH, ...more } };
  return {
    host: (script) =>
      execFileSync('sh', ['-ec', script], { ...options, stdio: 'pipe', encoding: 'utf8' }).trim(),
    inside: async (script) => (await sh(`exec 2>&1; ${script}`, [], options)).stdout,
  };
}

sandboxTest(
  "mise's shims follow the global, the parent's and the project's choice, without its variables",
  async () => {
    const box = await sandbox();
    for (const version of ['20.99.0', '22.99.0', '24.99.0'])
      writePrograms(box.home, { [`.local/share/mise/installs/node/${version}/bin/node`]: `echo ${version}` });
    const choose = (version) => `[tools]\nnode = "${version}"\n[env]\nTOKEN = "s3cr3t"\n`;
    writeFiles(box.home, { '.config/mise/config.toml': choose('22') });
    const mise = { MISE_OFFLINE: '1', MISE_TRUSTED_CONFIG_PATHS: box.root };
    const { host, inside } = sides(box, ['.local/share/mise/shims'], mise);
    host('mise reshim');
    const script = 'node; mise env | grep s3cr3t; grep -rs s3cr3t ~ ../mise.toml';
    expect(await inside(script)).toBe('22.99.0');
    writeFiles(box.root, { 'mise.toml': choose('24') });
    expect(await inside(script)).toBe('24.99.0');
    writeFiles(box.project, { '.tool-versions': 'node 20.99.0\n' });
    expect([host('node'), await inside(script)]).toEqual(['20.99.0', '20.99.0']);
    writeFiles(box.project, { '.tool-versions': 'node 18.99.0\n' });
    expect(await inside('node --version')).toMatch(/18\.99\.0/);
  },
  ['mise'],
);

sandboxTest('a program behind several links, or from Homebrew, is the same one', async () => {
  const box = await sandbox();
  writePrograms(box.home, {
    'versions/2/bin/node': 'echo two',
    'brew/Cellar/jq/1/bin/jq': `cat ${box.home}/brew/opt/library/lib/text ${box.home}/brew/var/key 2>/dev/null`,
  });
  writeFiles(box.home, { 'brew/Cellar/library/3/lib/text': 'library', 'brew/var/key': 's3cr3t' });
  writeLinks(box.home, {
    current: 'versions/2',
    'bin/node': '../current/bin/node',
    'brew/bin/jq': '../Cellar/jq/1/bin/jq',
    'brew/opt/library': '../Cellar/library/3',
  });
  expect(await sides(box, ['bin', 'brew/bin']).inside('node; jq')).toBe('two\nlibrary');
});

sandboxTest("asdf, Volta and nvm are told where the user's versions are", async () => {
  const box = await sandbox();
  writePrograms(box.home, {
    '.asdf/shims/ruby':
      'read -r _ version < ~/.tool-versions; cat "${ASDF_DATA_DIR:-$HOME/.asdf}/installs/$version"',
    '.volta/bin/yarn':
      'cd "${VOLTA_HOME:-$HOME/.volta}"; cat tools/user/platform.json; cat hooks.json 2>/dev/null',
  });
  writeFiles(box.home, {
    '.tool-versions': 'ruby 3\n',
    '.asdf/installs/3': 'asdf ',
    '.volta/tools/user/platform.json': 'volta ',
    '.volta/hooks.json': 's3cr3t',
    '.nvm/nvm.sh': 'echo nvm',
  });
  const { inside } = sides(box, ['.asdf/shims', '.volta/bin']);
  expect(await inside('ruby; yarn; . "$NVM_DIR/nvm.sh"')).toBe('asdf volta nvm');
});

sandboxTest("where the project is the user's home, the tools in its dot folders still run", async () => {
  const box = await sandbox();
  writePrograms(box.project, { '.tools/bin/node': 'echo mine' });
  const { inside } = sides({ ...box, home: box.project }, ['.tools/bin'], { HOME: box.project });
  expect(await inside('node')).toBe('mine');
});

sandboxTest(
  "pnpm can install on each side in turn, and the user's store stays out of reach",
  async () => {
    const box = await sandbox({
      files: { 'package.json': {}, '.npmrc': 'offline=true\nregistry=http://127.0.0.1:1/' },
    });
    writeLinks(box.home, { 'bin/pnpm': join(ROOT, 'node_modules/pnpm/bin/pnpm.cjs') });
    const { host, inside } = sides(box, ['bin']);
    const names = ['one', 'two', 'three'];
    for (const name of names) {
      writeFiles(box.root, { 'package/package.json': { name, version: '1.0.0' } });
      host(`tar -czf ${name}.tgz -C .. package`);
    }
    const store = join(box.home, '.local/share/pnpm/store');
    await inside('pnpm add ./one.tgz');
    host('pnpm add ./two.tgz');
    expect(await inside(`pnpm add ./three.tgz && touch ${store}/planted && echo done`)).toMatch(/done$/);
    expect(readdirSync(join(box.project, 'node_modules'))).toEqual(expect.arrayContaining(names));
    expect(existsSync(join(store, 'planted'))).toBe(false);
  },
  ['tar'],
);

sandboxTest("npm's global logins, and secret files beside the user's scripts, are hidden", async () => {
  const box = await sandbox();
  const npmrc = 'fund=false\n//registry.example.com/:_authToken=s3cr3t\n';
  writePrograms(box.home, { 'tools/bin/deploy': 'echo deployed' });
  writeFiles(box.home, { '.nvm/versions/node/v18.0.0/etc/npmrc': npmrc, 'tools/bin/.env': 's3cr3t' });
  const { inside } = sides(box, ['tools/bin']);
  expect(await inside(`deploy; grep -rhs 'fund\\|s3cr3t' ${box.home}/.nvm ${box.home}/tools`)).toBe(
    'deployed\nfund=false',
  );
});
