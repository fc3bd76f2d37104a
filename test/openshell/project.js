import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { DW_JSON, workspace, writeFiles } from '../support/cli.js';
import { standIns } from '../support/stand-ins.js';

export const NAME = 'b2c-abcd-001';
export const SECRETS = {
  SFCC_CLIENT_SECRET: DW_JSON['client-secret'],
  SFCC_PASSWORD: DW_JSON.password,
  MRT_API_KEY: DW_JSON['mrt-api-key'],
};
/** One secret means fewer calls, and so a quicker test. */
export const WEBDAV_ONLY = {
  hostname: DW_JSON.hostname,
  username: DW_JSON.username,
  password: DW_JSON.password,
};

/** Every file below a folder, with its text. */
export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

/** A project with this dw.json, and an empty gateway. */
export function project(dwJson = DW_JSON, name = NAME) {
  const space = workspace({ 'dw.json': dwJson });
  const gateway = standIns(space);
  const folder = join(space.project, '.openshell', name);
  const setup = (args = [], options) => space.b2c(['setup', 'openshell', ...args], options);
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { store } = gateway;
  return {
    ...space,
    ...{ gateway, folder, setup, read },
    /** Runs setup, which must succeed. The result's `changes` are the mutating calls of this run. */
    async succeed(...args) {
      gateway.forgetCalls();
      const result = await setup(args);
      expect(result.exitCode, result.stderr).toBe(0);
      return { ...result, changes: gateway.changes() };
    },
    /** Runs setup, which must fail with this exit code and change nothing. */
    async refuse(exitCode, ...args) {
      gateway.forgetCalls();
      const result = await setup(args);
      expect(result.exitCode, result.stderr).toBe(exitCode);
      expect(gateway.changes()).toEqual([]);
      return result.stderr;
    },
    script: (env = SECRETS) =>
      execa(join(folder, 'setup.sh'), {
        cwd: space.home,
        env: { ...space.env, ...env },
        extendEnv: false,
        reject: false,
      }),
    edit: (file, change) => writeFileSync(join(folder, file), change(read(file))),
    configure: (changes) => writeFiles(space.project, { 'dw.json': { ...dwJson, ...changes } }),
    sandbox: () => store.get('sandboxes', name),
    /** Changes the sandbox on the gateway. */
    change: (fields) => store.put('sandboxes', name, { ...store.get('sandboxes', name), ...fields }),
    /** All that the gateway and Docker hold, without what is random or counts changes. */
    snapshot: () => ({
      images: store.all('images').map((image) => [image.name, image.dockerfile]),
      profiles: store.all('profiles'),
      providers: store
        .all('providers')
        .map((provider) => [provider.name, provider.type, provider.credentials]),
      sandboxes: store.all('sandboxes').map((sandbox) => ({
        ...sandbox,
        id: undefined,
        files: filesIn(store.inSandbox(sandbox.name, '/')),
      })),
    }),
  };
}

/** A project whose sandbox was set up with these flags. */
export async function applied(dwJson, ...args) {
  const p = project(dwJson);
  await p.succeed(...args);
  return p;
}

/** `openshell provider update` for `openshell provider update NAME --credential KEY`. */
export function verbs(changes) {
  return changes.map((line) =>
    /^(docker \w+|openshell (sandbox provider|\w+) \w+)/.exec(line)[0].replace('openshell ', ''),
  );
}
