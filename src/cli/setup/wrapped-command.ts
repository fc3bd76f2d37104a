import { shellCommand } from '../../base/text.js';

const WIDTH = 96;

/** A command as lines that a shell reads as one. A long one is broken between flags, each kept with its value. */
export function wrappedCommand(argv: readonly string[]): string[] {
  const groups: string[][] = [];
  for (const word of argv) {
    const group = groups.at(-1);
    if (group && !word.startsWith('-')) group.push(word);
    else groups.push([word]);
  }
  const lines: string[] = [];
  for (const text of groups.map(shellCommand)) {
    const line = lines.pop();
    if (line === undefined) lines.push(text);
    else if (line.length + text.length < WIDTH) lines.push(`${line} ${text}`);
    else lines.push(`${line} \\`, `    ${text}`);
  }
  return lines;
}
