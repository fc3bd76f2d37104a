// The commands of the OpenShell stand-in that reach into a sandbox, whose files are a folder here.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { cliError, precondition } from './gateway-errors.js';
import { pairs, sandboxOf } from './gateway-sandboxes.js';
import { flag, text, texts } from './store.js';

const COPY = { recursive: true, verbatimSymlinks: true };

export function sessionCommands(store) {
  const ready = (name) => {
    const sandbox = sandboxOf(store, name);
    if (sandbox.phase !== 'Ready') throw precondition('sandbox is not ready');
    return sandbox;
  };
  const logLines = (name) =>
    existsSync(store.logFile(name)) ? readFileSync(store.logFile(name), 'utf8').split('\n').slice(0, -1) : [];

  return {
    'sandbox upload': {
      changes: true,
      options: { 'no-git-ignore': flag },
      operands: [2, 3],
      run({ flags, operands: [name, local, destination = '/sandbox/'] }) {
        ready(name);
        if (!existsSync(local)) throw cliError(`local path does not exist: ${local}`);
        const ignored = flags['no-git-ignore'] ? 128 : spawnSync('git', ['check-ignore', '-q', local]).status;
        if (ignored === 0) throw cliError('.gitignore filtering excluded all files');
        const isFolder = ignored === 1 || statSync(local).isDirectory() || /\/$|^\/[^/]*$/.test(destination);
        cpSync(
          local,
          store.inSandbox(name, isFolder ? join(destination, basename(local)) : destination),
          COPY,
        );
        console.error(`Uploading ${local} -> sandbox:${destination}\n✓ Upload complete`);
      },
    },
    'sandbox download': {
      operands: [2, 3],
      run({ operands: [name, path, destination = '.'] }) {
        ready(name);
        const source = store.inSandbox(name, path);
        if (!/^\/sandbox(\/|$)/.test(posix.resolve('/sandbox', path)))
          throw cliError('path is outside the workspace');
        if (!existsSync(source)) throw cliError(`${path}: No such file or directory`);
        const intoFolder =
          statSync(source).isFile() && statSync(destination, { throwIfNoEntry: false })?.isDirectory();
        cpSync(source, intoFolder ? join(destination, basename(path)) : destination, COPY);
      },
    },
    // The command runs on this machine, with /sandbox standing for the sandbox's folder.
    'sandbox exec': {
      options: {
        ...{ name: { ...text, short: 'n' }, workdir: text, timeout: text, env: texts },
        ...{ tty: flag, 'no-tty': flag, 'no-login-shell': flag },
      },
      run({ flags, rest }) {
        const { name, env, providers } = ready(flags.name);
        const home = store.inSandbox(name, '/sandbox');
        const keys = providers.flatMap((provider) =>
          Object.keys(store.get('providers', provider).credentials),
        );
        const placeholders = pairs(keys.map((key) => `${key}=openshell:resolve:env:v1_${key}`));
        const command = rest.map((word) => word.replace(/(?<![\w/.-])\/sandbox\b/g, home));
        const readsProfile = !flags['no-login-shell'] && existsSync(join(home, '.profile'));
        const [file, ...args] = readsProfile ? ['sh', '-c', '. ~/.profile; "$@"', 'sh', ...command] : command;
        // Piped input is read to its end before the command starts.
        const input = isatty(0) ? undefined : readFileSync(0);
        if (input?.length > 4 * 1024 * 1024) throw cliError('stdin payload exceeds 4194304 byte limit');
        const { status, signal } = spawnSync(file, args, {
          cwd: store.inSandbox(name, flags.workdir ?? '.'),
          env: { PATH: process.env.PATH, HOME: home, ...env, ...placeholders, ...pairs(flags.env) },
          stdio: [input ? 'pipe' : 'inherit', 'inherit', 'inherit'],
          input,
        });
        // It does not say which signal ended a command.
        process.exitCode = status ?? (signal ? 1 : 127);
      },
    },
    logs: {
      options: { n: { ...text, short: 'n' }, since: text, source: text, tail: flag },
      operands: [1, 1],
      async run({ flags: { n = 200, source = 'all', since, tail }, operands: [name] }) {
        sandboxOf(store, name);
        if (since) console.error('Warning: log buffer contains only the last lines');
        let shown = Math.max(0, logLines(name).length - Math.min(n, 2000));
        do {
          const fresh = logLines(name).slice(shown);
          shown += fresh.length;
          for (const line of fresh)
            if (source === 'all' || line.includes(`] [${source}] [`)) console.log(line);
        } while (tail && (await sleep(50, true)) && store.get('sandboxes', name));
      },
    },
  };
}
