// Changes an entry's command and the first words of its arguments, and no other byte. The server's own arguments
// and its variables stay where they are, so no secret among them is ever copied.
import type { Edit, Node } from 'jsonc-parser/lib/esm/main.js';
import { membersOf } from './client-file.js';

/** What wrapping replaces, as the file spelt it. */
export interface Original {
  command: string;
  /** The words up to the package's name, such as `"-y"` and `"some-server"`. */
  launcher: string[];
  hadArgs: boolean;
}

const COMMENT_OR_STRING = /"(?:[^"\\]|\\.)*"|\/\/.*\r?\n[ \t]*|\/\*[^]*?\*\/\s*/g;

const endOf = ({ offset, length }: Node): number => offset + length;
const quote = (word: string): string => JSON.stringify(word);
const replace = ({ offset, length }: Node, content: string): Edit => ({ offset, length, content });
const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });

function partsOf(entry: Node): { command: Node; args?: Node; items: Node[] } {
  const members = membersOf(entry);
  const args = members.get('args');
  return { command: members.get('command') ?? entry, args, items: args?.children ?? [] };
}

/** What stands between two values like this one: a comma, and a new line if it has a line of its own. */
function separatorBefore(text: string, { offset }: Node): string {
  return `,${/\r?\n[ \t]*$/.exec(text.slice(Math.max(0, offset - 200), offset))?.[0] ?? ' '}`;
}

/** Removes a stretch of the text but for the comments that the user has put into it. */
function remove(text: string, start: number, end: number): Edit {
  const comments = text
    .slice(start, end)
    .match(COMMENT_OR_STRING)
    ?.filter((found) => !found.startsWith('"'));
  return { offset: start, length: end - start, content: comments?.join('') ?? '' };
}

export function originalOf(text: string, entry: Node, launcherLength: number): Original {
  const { command, args, items } = partsOf(entry);
  const spelling = (node: Node): string => text.slice(node.offset, endOf(node));
  return {
    command: spelling(command),
    launcher: items.slice(0, launcherLength).map(spelling),
    hadArgs: Boolean(args),
  };
}

export function insertWords(text: string, before: Node, words: readonly string[]): Edit {
  return insert(before.offset, words.map((word) => quote(word) + separatorBefore(text, before)).join(''));
}

export function replaceWord(node: Node, word: string): Edit {
  return replace(node, quote(word));
}

/** The last of `words` take the places of the launcher's, and the others go in front. */
export function wrapEdits(
  text: string,
  entry: Node,
  original: Original,
  [program = '', ...words]: readonly string[],
): Edit[] {
  const { command, args, items } = partsOf(entry);
  const [first] = items;
  const edits = [replaceWord(command, program)];
  const list = words.map(quote).join(', ');
  if (!args)
    return [
      ...edits,
      insert(endOf(command), `${separatorBefore(text, command.parent ?? command)}"args": [${list}]`),
    ];
  if (!first) return [...edits, insert(args.offset + 1, list)];
  const ahead = words.length - original.launcher.length;
  const replaced = words
    .slice(ahead)
    .flatMap((word, index) => (items[index] ? replaceWord(items[index], word) : []));
  return [...edits, insertWords(text, first, words.slice(0, ahead)), ...replaced];
}

/** The reverse. `ownLength` is how many of the arguments are ours now. */
export function unwrapEdits(text: string, entry: Node, original: Original, ownLength: number): Edit[] {
  const { command, args, items } = partsOf(entry);
  const [first] = items;
  const edits = [replace(command, original.command)];
  if (!args || !first) return edits;
  const ahead = ownLength - original.launcher.length;
  const kept = items[ahead];
  if (kept) {
    const restored = original.launcher.flatMap((word, index) => {
      const item = items[ahead + index];
      return item ? replace(item, word) : [];
    });
    return [...edits, remove(text, first.offset, kept.offset), ...restored];
  }
  const siblings = entry.children ?? [];
  const previous = siblings[siblings.findIndex((property) => property === args.parent) - 1];
  if (!original.hadArgs && previous) return [...edits, remove(text, endOf(previous), endOf(args))];
  const end = endOf(items.at(-1) ?? first);
  const trailingComma = /^\s*,/.exec(text.slice(end, endOf(args)))?.[0] ?? '';
  return [...edits, remove(text, first.offset, end + trailingComma.length)];
}
