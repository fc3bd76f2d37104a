// An install in the embedded sandbox. A step has either the registry's credentials or the package's code in it.
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Address, formatAddress } from '../../base/address.js';
import { Failure, messageOf } from '../../base/errors.js';
import { tunnelProxy } from '../../proxy/listener/tunnel-proxy.js';
import type { ServerRequest } from '../request/request.js';
import { confineStep } from '../runtime/confine-step.js';
import { readOnly } from '../runtime/mounts.js';
import { finish } from './finish.js';
import { findNpm } from '../../base/host/registries/npm.js';
import { npmSettings } from './npm.js';
import { packageSpec } from './package.js';
import { pipSettings } from './pip.js';
import { type RegistrySettings, withoutCredentials } from './registry.js';

type RunStep = (interpreter: string, command: string[], settings: RegistrySettings) => Promise<void>;

async function installNpm(spec: string, folder: string, run: RunStep): Promise<void> {
  const settings = npmSettings();
  const node = process.execPath;
  const npm = (...args: string[]): string[] => [
    findNpm() ?? 'npm',
    ...args,
    '--prefix',
    folder,
    '--no-update-notifier',
  ];
  // A dependency from git is built as it is fetched, with or without --ignore-scripts.
  const flags = ['--ignore-scripts', '--git=false', '--no-package-lock', '--no-audit', '--no-fund'];
  await run(node, npm('install', spec, ...flags), settings);
  // It lists where each package came from, with any password in the registry's URL.
  rmSync(join(folder, 'node_modules/.package-lock.json'), { force: true });
  if (/^ignore-scripts=true$/m.test(settings.npmrc)) return;
  const prefix = dirname(dirname(node));
  const headers = existsSync(join(prefix, 'include/node')) ? [`--nodedir=${prefix}`] : [];
  const bare = withoutCredentials(settings);
  await run(node, npm('rebuild', ...headers), { ...bare, hosts: [] });
}

/** Gives the Python that the install is tied to. */
async function installPypi(spec: string, folder: string, run: RunStep): Promise<string> {
  const { python, ...settings } = pipSettings();
  const bare = withoutCredentials(settings);
  const pip = [
    join(folder, 'venv/bin/python'),
    '-m',
    'pip',
    'install',
    '--no-input',
    '--disable-pip-version-check',
    '-q',
  ];
  await run(python, [python, '-m', 'venv', 'venv'], { ...bare, hosts: [] });
  // Installing a wheel runs none of its code. Building one does.
  try {
    await run(python, [...pip, '--only-binary=:all:', spec], settings);
  } catch (first) {
    await run(python, [...pip, spec], bare).catch((second: unknown) => {
      if (JSON.stringify(bare.env) === JSON.stringify(settings.env)) throw second;
      const retry = "A build from source gets none of the registry's credentials, and failed too.";
      throw new Failure(messageOf(first), `${retry}\n${messageOf(second)}`);
    });
  }
  return python;
}

export async function installConfined(
  { manifest, grants }: ServerRequest,
  folder: string,
): Promise<string | undefined> {
  const spec = packageSpec(manifest);

  async function run(interpreter: string, command: string[], settings: RegistrySettings): Promise<void> {
    const hosts = [...settings.hosts, ...grants.installHosts];
    const refused = new Set<string>();
    let unreachable: string | undefined;
    const note = (address: Address, allowed: boolean): void => {
      if (!allowed) refused.add(formatAddress(address));
    };
    const step = await confineStep({
      command,
      interpreter,
      cwd: folder,
      env: settings.env,
      files: { npmrc: settings.npmrc },
      fileVariables: { npm_config_userconfig: 'npmrc' },
      mounts: [
        ...[...settings.files, ...settings.privateFiles].map(readOnly),
        { path: folder, access: 'delete' },
      ],
      proxy: tunnelProxy(hosts, note, (message) => (unreachable ??= message)),
    });
    await finish(step, `Installing ${spec}`, () => {
      const flags = [...refused].slice(0, 5).map((host) => `--install-host ${host}`);
      return flags.length > 0
        ? `It was refused a connection. To allow it, add ${flags.join(' ')}.`
        : unreachable;
    });
  }

  if (manifest.registry !== 'npm') return installPypi(spec, folder, run);
  await installNpm(spec, folder, run);
  return undefined;
}
