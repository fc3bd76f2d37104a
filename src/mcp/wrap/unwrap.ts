// Plans what `mcp unwrap` does to each entry of a client's file. Nothing is changed here.
import type { Edit } from 'jsonc-parser/lib/esm/main.js';
import { unlessThrown } from '../../base/errors.js';
import type { ClientFile, Entry } from './client-file.js';
import { type WrappedLine, commandLineOf, wrappedLineOf } from './command-line.js';
import { type Original, unwrapEdits } from './edits.js';
import { originalKey, readOriginals } from './originals.js';

export interface Restoration {
  entry: Entry;
  edits: Edit[];
  /** The start of the command line before and after, without the server's own arguments. */
  before: string[];
  after: string[];
}

/** For a file that was wrapped on another machine, or whose package the user has changed since. */
function usualLauncher({ target, bin }: WrappedLine): Original {
  const [, kind, spec = ''] = /^(\w+):(.*)$/s.exec(target) ?? [];
  const named = (option: string): string[] => (bin ? [option, spec, bin] : [spec]);
  const words =
    kind === 'npm'
      ? ['npx', '-y', ...named('--package')]
      : kind === 'pypi'
        ? ['uvx', ...named('--from')]
        : [spec];
  const [command = '', ...launcher] = words.map((word) => JSON.stringify(word));
  return { command, launcher, hadArgs: true };
}

export function planUnwrap({ path, text }: ClientFile, entries: readonly Entry[]): Restoration[] {
  const originals = readOriginals(path);
  return entries.flatMap((entry) => {
    const line = unlessThrown(() => commandLineOf(entry));
    const wrapped = line && wrappedLineOf(line);
    if (!wrapped) return [];
    const original =
      originals[originalKey(entry.list, wrapped.name, wrapped.target)] ?? usualLauncher(wrapped);
    return {
      entry,
      edits: unwrapEdits(text, entry.node, original, wrapped.length),
      before: [line.command, ...line.args.slice(0, wrapped.length)],
      after: [original.command, ...original.launcher].map((word) => JSON.parse(word) as string),
    };
  });
}
