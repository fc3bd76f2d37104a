// A real Docker engine for tests. It has a network and mounts of its own, so its bridge and firewall rules
// stay off the host and its containers reach nothing outside. With no registry, the base image is made here.
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { copyFileSync, cpSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, execaSync } from 'execa';

// Debian's client comes first, as it is the one that suits Debian's engine.
const PATH = ['/usr/sbin', '/usr/bin', '/sbin', '/bin', process.env.PATH].join(delimiter);
const IPTABLES = ['iptables', 'iptables-save', 'iptables-restore', 'ip6tables', 'ip6tables-restore'];
const PROGRAMS = [
  ...'bash sh env cat chmod chown cp cut dirname grep head id ln ls mkdir mv readlink rm sed'.split(' '),
  ...'sleep tar touch tr true uname getent setpriv useradd groupadd ip'.split(' '),
  ...IPTABLES,
];

/** Where containers on the default bridge find a server that runs with `--network host`. */
export const BRIDGE_ADDRESS = '172.17.0.1';

function which(program) {
  return PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find((file) => {
      try {
        return accessSync(file, constants.X_OK) === undefined;
      } catch {
        return false;
      }
    });
}

/** Why no engine can start on this machine, or `undefined` if one can. */
export function whyNoDockerEngine() {
  if (process.platform !== 'linux' || process.getuid() !== 0) return 'a Docker engine needs root on Linux';
  const missing = ['dockerd', 'docker', 'unshare', 'ip', 'iptables'].find((program) => !which(program));
  return missing && `${missing} is missing: install the Debian packages docker.io, iproute2 and iptables`;
}

function copyInto(root, from, to = from) {
  mkdirSync(dirname(join(root, to)), { recursive: true });
  copyFileSync(from, join(root, to));
}

/** A small root file system from this machine's programs, laid out like the official Node image. */
function makeRoot(root, files) {
  for (const folder of [
    'usr/bin',
    'usr/lib',
    'usr/lib64',
    'usr/sbin',
    'etc',
    'home',
    'opt',
    'root',
    'run',
    'tmp',
  ]) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  for (const link of ['bin', 'lib', 'lib64', 'sbin']) symlinkSync(`usr/${link}`, join(root, link));
  execaSync('chmod', ['1777', join(root, 'tmp')]);

  const programs = PROGRAMS.map((program) => which(program));
  for (const program of programs) copyInto(root, program);
  copyInto(root, process.execPath, 'usr/local/bin/node');
  const extensions = readdirSync('/usr/lib')
    .map((name) => join('/usr/lib', name, 'xtables'))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  const { stdout } = execaSync('ldd', [process.execPath, ...programs, ...extensions], { reject: false });
  const libraries = new Set(stdout.match(/\/\S+(?= \(0x)/g));
  for (const file of [...libraries, ...extensions, '/etc/protocols'].filter(existsSync)) copyInto(root, file);

  const npm = dirname(dirname(realpathSync(execaSync('sh', ['-c', 'command -v npm']).stdout)));
  cpSync(npm, join(root, 'usr/local/lib/node_modules/npm'), { recursive: true, verbatimSymlinks: true });
  for (const name of ['npm', 'npx']) {
    symlinkSync(`../lib/node_modules/npm/bin/${name}-cli.js`, join(root, 'usr/local/bin', name));
  }

  const all = {
    'etc/passwd': 'root:x:0:0:root:/root:/bin/bash\nnode:x:1000:1000::/home/node:/bin/bash\n',
    'etc/group': 'root:x:0:\nnode:x:1000:\n',
    ...files,
  };
  for (const [name, content] of Object.entries(all)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/**
 * Starts an engine; call `stop()` when done. `env` points any `docker` client at it, and `docker(args, options)` runs
 * one. `inNetwork` is the start of a command line that runs a program in the engine's network.
 */
export async function startDockerEngine() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'b2c-docker-')));
  const at = (name) => join(folder, name);
  mkdirSync(at('bin'));
  symlinkSync(which('docker'), at('bin/docker'));
  writeFileSync(at('daemon.json'), JSON.stringify({ 'deprecated-key-path': at('key.json') }));
  const env = {
    DOCKER_HOST: `unix://${at('docker.sock')}`,
    DOCKER_CONFIG: at('client'),
    PATH: `${at('bin')}${delimiter}${process.env.PATH}`,
  };
  const docker = (args, options) => execa('docker', args, { env, extendEnv: false, ...options });

  const flags = [
    ...['--config-file', at('daemon.json'), '--data-root', at('data'), '--exec-root', at('exec')],
    ...['--pidfile', at('pid'), '--host', env.DOCKER_HOST, '--bip', `${BRIDGE_ADDRESS}/16`],
  ];
  // A fresh /run keeps this engine apart from any other on the machine.
  const start = 'mount -t tmpfs tmpfs /run && ip link set lo up && exec dockerd "$@"';
  const engine = execa('unshare', ['--net', '--mount', 'sh', '-c', start, 'sh', ...flags], {
    env: { PATH },
    extendEnv: false,
    stdout: 'ignore',
    stderr: { file: at('log') },
    forceKillAfterDelay: 30_000,
    reject: false,
  });
  const stop = async () => {
    engine.kill();
    await engine;
    rmSync(folder, { recursive: true, force: true });
  };

  const deadline = Date.now() + 60_000;
  while ((await docker(['info'], { reject: false })).failed) {
    if (engine.exitCode !== null || Date.now() > deadline) {
      const log = readFileSync(at('log'), 'utf8').slice(-2000);
      await stop();
      throw new Error(`The Docker engine did not start:\n${log}`);
    }
    await sleep(200);
  }

  /** Makes an image with Node, npm, bash and iptables. `files` adds text files; those with `#!` are programs. */
  async function makeBaseImage(tag, files = {}) {
    const root = mkdtempSync(at(`${basename(tag).replace(':', '-')}-`));
    makeRoot(root, files);
    await execa('chmod', ['755', root]);
    await execa('tar', ['-cf', `${root}.tar`, '-C', root, '.']);
    const path = 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
    await docker(['import', '--change', path, `${root}.tar`, tag]);
    for (const leftover of [root, `${root}.tar`]) rmSync(leftover, { recursive: true });
  }

  return { env, docker, makeBaseImage, inNetwork: ['nsenter', `--net=/proc/${engine.pid}/ns/net`], stop };
}
