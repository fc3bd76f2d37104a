// Reads an entry's command line: which package or program it starts.
import { basename } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { programsNamed } from '../../base/host/programs.js';

export interface Launch {
  /** For `mcp run`. */
  target: string;
  bin?: string;
  /** How many of the arguments belong to the launcher. The rest are the server's. */
  length: number;
}

const LAUNCHERS: [words: string[], registry: 'npm' | 'pypi'][] = [
  [['npx'], 'npm'],
  [['bunx'], 'npm'],
  [['pnpx'], 'npm'],
  [['npm', 'exec'], 'npm'],
  [['pnpm', 'dlx'], 'npm'],
  [['yarn', 'dlx'], 'npm'],
  [['uvx'], 'pypi'],
  [['uv', 'tool', 'run'], 'pypi'],
  [['pipx', 'run'], 'pypi'],
];
const HARMLESS_OPTION =
  /^(-y|-q|--|--yes|--quiet|--silent|--prefer-(offline|online)|--no-cache|--refresh|--isolated)$/;
const PACKAGE_OPTION = { npm: /^(?:-p|--package)(?:=(.+))?$/, pypi: /^--(?:from|spec)(?:=(.+))?$/ };

const UNSUITED: [program: RegExp, reason: string][] = [
  [/^(docker|podman|nerdctl)$/, "It runs in a container, and a sandbox is not given the engine's socket."],
  [
    /^(cmd|cmd\.exe|powershell|pwsh|wsl|wsl\.exe|env|sudo|ssh)$/,
    'Another program starts it. Give its own command instead.',
  ],
  [
    /^(uv|npm|pnpm|yarn|poetry|pipx|go|cargo)$/,
    'A package manager builds or starts it. Give its own command instead.',
  ],
];

function packageLaunch(args: readonly string[], start: number, registry: 'npm' | 'pypi'): Launch {
  let spec: string | undefined;
  for (let index = start; index < args.length; index++) {
    const word = args[index] ?? '';
    const named = spec === undefined ? PACKAGE_OPTION[registry].exec(word) : null;
    if (named) spec = named[1] ?? args[++index];
    else if (!word.startsWith('-')) {
      const given = registry === 'pypi' ? (spec ?? word).replace(/@(?=\d)/, '==') : (spec ?? word);
      return { target: `${registry}:${given.replace(/@latest$/, '')}`, bin: spec && word, length: index + 1 };
    } else if (!HARMLESS_OPTION.test(word))
      throw new UsageError(`Its launcher's option ${word.split('=')[0]} has no counterpart in mcp run.`);
  }
  throw new UsageError('Its command names no package.');
}

/** Throws the reason if the server cannot be confined. */
export function launchOf(command: string, args: readonly string[]): Launch {
  const words = [basename(command), ...args];
  const launcher = LAUNCHERS.find(([start]) => start.every((word, index) => words[index] === word));
  if (launcher) {
    const launch = packageLaunch(args, launcher[0].length - 1, launcher[1]);
    // `npm exec NAME -- ARGS` keeps the dashes to itself.
    const hasDashes = words[0] === 'npm' && args[launch.length] === '--';
    return hasDashes ? { ...launch, length: launch.length + 1 } : launch;
  }
  const unsuited = UNSUITED.find(([program]) => program.test(basename(command)));
  if (unsuited) throw new UsageError(unsuited[1]);
  const isShellScript =
    /^(ba|da|z|fi)?sh$/.test(basename(command)) && args.some((arg) => /^-\w*c$/.test(arg));
  if (isShellScript || (/\s/.test(command) && !/^[/.~$]/.test(command)))
    throw new UsageError(
      'Its command is a line for a shell. Give the program as "command" and the rest as "args".',
    );
  // A desktop client has a bare PATH, so the program is looked up now.
  const [program] = /[/$]/.test(command) ? [command] : programsNamed(command);
  if (program === undefined) throw new UsageError(`Its command ${command} is not on your PATH.`);
  return { target: `command:${program}`, length: 0 };
}
