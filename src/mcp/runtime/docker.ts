import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isLoopback } from '../../base/address.js';
import { Failure, UsageError, messageOf } from '../../base/errors.js';
import { exitCodeOf } from '../../base/host/child.js';
import type { Confined } from '../../confine/confinement.js';
import { hostSockets } from '../../confine/linux/system.js';
import { canWithholdDelete } from '../../confine/requirements.js';
import { isWithin } from '../../base/host/paths.js';
import { programsNamed, runProgram, startProgram } from '../../base/host/programs.js';
import { sha256 } from '../../base/host/records.js';
import { type Grants, ownFolders, withRealPaths } from '../request/grants.js';
import { finish } from '../install/finish.js';
import { npmSettings } from '../install/npm.js';
import { packageSpec } from '../install/package.js';
import { pipSettings } from '../install/pip.js';
import type { ServerRequest } from '../request/request.js';
import {
  type Container,
  ENTRYPOINT_VARIABLES,
  PACKAGE_FOLDER,
  egress,
  runArguments,
  withholdingDelete,
} from './docker-arguments.js';
import { standInFor } from './hiding.js';
import { grantedMounts, readOnly } from './mounts.js';
import type { Runtime } from './runtime.js';

/** This module runs from dist/. */
const TEMPLATES = fileURLToPath(new URL('../templates/mcp', import.meta.url));

/** Named for its sources, so that a new release builds a new one. */
function ownImage(): string {
  const sources = ['Dockerfile', 'entrypoint.sh'].map((name) => readFileSync(join(TEMPLATES, name), 'utf8'));
  return `b2c-openshell-mcp:${sha256(sources.join()).slice(0, 12)}`;
}

function requireSuitable({ folders, variables, hosts }: Grants): void {
  const taken = variables.find((name) => ENTRYPOINT_VARIABLES.includes(name));
  if (taken) throw new UsageError(`--env: ${taken} belongs to the image's entrypoint and cannot be granted.`);
  const loopback = hosts.find(({ host }) => isLoopback(host) || host.includes(':'));
  if (loopback) {
    throw new UsageError(
      `--allow-host: a container cannot reach ${loopback.host}.`,
      'It has a loopback of its own, and no IPv6. This machine is host.docker.internal to it.',
    );
  }
  const wide = folders.find(({ path }) => ownFolders().some((own) => isWithin(own, path)));
  if (wide) {
    throw new UsageError(
      `${wide.path} holds the consents, audit logs or installs of b2c-openshell.`,
      'Grant a narrower folder, or use the embedded sandbox, which hides them.',
    );
  }
}

export function dockerRuntime(request: ServerRequest): Runtime {
  const { manifest, grants } = request;
  requireSuitable(grants);
  const writable = grants.folders.filter(({ level }) => level !== 'read').map(({ path }) => path);
  const [docker] = programsNamed('docker', writable);
  if (!docker) throw new Failure('docker is not on PATH.', 'Install Docker, or leave out --runtime docker.');
  const ask = async (...args: string[]): Promise<string> => {
    const { exitCode, stdout, stderr } = await runProgram(docker, args);
    if (exitCode !== 0) throw new Failure(`docker ${args[0]} failed:\n${stderr.trim()}`);
    return stdout.trim();
  };
  const image = request.image ?? ownImage();
  let imageId = '';
  let user = `${process.getuid?.() ?? 1000}:${process.getgid?.() ?? 1000}`;

  const client = (args: string[], env: Record<string, string> = {}): Confined => {
    // Detached, it is spared a Ctrl-C that is meant for us.
    const child = startProgram(docker, args, {
      env: { ...process.env, ...env },
      detached: args[0] === 'run',
    });
    const { stdin, stdout, stderr } = child;
    return { stdin, stdout, stderr, exited: exitCodeOf(child), kill: (signal) => void child.kill(signal) };
  };

  function run(
    container: Omit<Container, 'name' | 'image' | 'secretNames'>,
    env: Record<string, string>,
  ): Confined {
    const name = `b2c-mcp-${randomBytes(6).toString('hex')}`;
    const settings = { ...container.settings, RUN_AS: user };
    const running = client(
      runArguments({ ...container, settings, name, image, secretNames: Object.keys(env) }),
      env,
    );
    // The client passes signals on, but SIGKILL would end it alone.
    const remove = (): unknown =>
      ask('rm', '--force', name)
        .catch(() => '')
        .then(() => running.kill('SIGKILL'));
    return { ...running, kill: (signal) => void (signal === 'SIGKILL' ? remove() : running.kill(signal)) };
  }

  return {
    code: [],
    key: () => [imageId],
    withholdsDelete: canWithholdDelete,

    async provide(ui) {
      const inspect = (): Promise<string> => ask('image', 'inspect', '--format', '{{.Id}}', '--', image);
      const [engine, found] = await Promise.all([
        ask('info', '--format', '{{.ServerVersion}} {{.SecurityOptions}} {{.ServerErrors}}').catch(messageOf),
        inspect().catch(() => ''),
      ]);
      if (!/^\d/.test(engine))
        throw new Failure('Docker does not answer.', 'Start it, and check with: docker info');
      // A rootless engine shows the user's files as root's.
      if (engine.includes('rootless')) user = '0:0';
      if (!found) {
        ui.step(`${request.image ? 'Pulling' : 'Building'} the image ${image}`);
        const args = request.image ? ['pull', '--', image] : ['build', '--tag', image, TEMPLATES];
        await finish(client(args), `docker ${args[0]}`);
      }
      imageId = found || (await inspect());
    },

    async install(folder) {
      const registry = manifest.registry === 'npm' ? npmSettings() : pipSettings();
      const settings = {
        RUNTIME: manifest.registry ?? '',
        PACKAGE: packageSpec(manifest),
        PRE_INSTALLED: '0',
        INSTALL_ONLY: '1',
        INSTALL_EGRESS: egress([...registry.hosts, ...grants.installHosts]),
        ALLOWED_EGRESS: egress(grants.installHosts),
        NPMRC: registry.npmrc,
      };
      const binds = [
        { source: folder, target: PACKAGE_FOLDER, readOnly: false },
        ...registry.files.map((source) => ({ source, readOnly: true })),
      ];
      const hint = 'It reaches the registry alone. If it needs another host, add --install-host HOST.';
      await finish(run({ settings, binds }, registry.env), `Installing ${settings.PACKAGE}`, () => hint);
      return undefined;
    },

    start({ installed, env, home, hiding }) {
      const { hidden } = hiding;
      const mounts = [
        ...grantedMounts(request, hiding),
        ...hiding.readable.map(readOnly),
        { path: home.path, access: 'delete' } as const,
      ];
      const program = installed ? [`${PACKAGE_FOLDER}/${installed.program}`] : (manifest.command ?? []);
      const homeSettings = Object.entries({ ...home.env, ...hiding.env }).filter(([name]) => !(name in env));
      const command = [
        ...['env', ...homeSettings.map(([name, value]) => `${name}=${value}`)],
        ...home.enter([...program, ...withRealPaths(request.args, grants)]),
      ];
      const withholds = mounts.some(({ access }) => access === 'write') && canWithholdDelete();
      const [EXE = '', ...args] = withholds ? withholdingDelete(command, mounts) : command;
      const sockets = process.platform === 'linux' ? hostSockets() : [];
      const binds = [
        ...(installed ? [{ source: installed.folder, target: PACKAGE_FOLDER, readOnly: true }] : []),
        ...mounts
          .filter(({ path }) => !hidden.some((each) => each.path === path))
          .map(({ path, access }) => ({ source: path, readOnly: access === 'read' })),
        ...sockets
          .filter((socket) => mounts.some(({ path }) => isWithin(socket, path)))
          .map((target) => ({ source: '/dev/null', target, readOnly: true })),
        ...hidden.map((each) => ({ source: standInFor(each), target: each.path, readOnly: true })),
      ];
      const settings = { PRE_INSTALLED: '1', INSTALL_ONLY: '0', EXE, ALLOWED_EGRESS: egress(grants.hosts) };
      return Promise.resolve(run({ settings, binds, cwd: process.cwd(), args }, env));
    },
  };
}
