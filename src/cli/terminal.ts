import { Chalk } from 'chalk';
import { EXIT } from '../base/errors.js';
import { printable, printableJson } from '../base/text.js';
import { type Ui, isYes } from '../base/ui.js';
import { clearProgress, startProgress } from './progress.js';

function colours(stream: NodeJS.WriteStream): InstanceType<typeof Chalk> {
  return new Chalk({ level: stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb' ? 1 : 0 });
}

/** Colours for stdout. */
export const paint = colours(process.stdout);
/** Opening stderr takes time, and many commands never write to it. */
const paintErr = (): InstanceType<typeof Chalk> => colours(process.stderr);

/** Writes lines of a result. Text from outside must have passed `printable`. */
export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function printJson(value: unknown): void {
  print(printableJson(value));
}

export function heading(text: string): string {
  return paint.bold.cyan(printable(text));
}

/** Rows in aligned columns, indented by two spaces. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, cell.length)));
  return cells.map((row) =>
    `  ${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  ')}`.trimEnd(),
  );
}

function tell(label: string, message: string): void {
  clearProgress();
  process.stderr.write(`${label}${message.split('\n').map(printable).join('\n  ')}\n`);
}

export function printError(message: string, hint?: string): void {
  tell(paintErr().red.bold('Error: '), hint ? `${message}\n${hint}` : message);
}

export const ui: Ui = {
  step: (message) => tell(paintErr().dim('· '), message),
  warn: (message) => tell(paintErr().yellow.bold('Warning: '), message),
  show: (title, lines) => tell('', [title, ...lines.map(printable)].join('\n')),
  startProgress,
  async ask(question) {
    if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
    const { createInterface } = await import('node:readline');
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await new Promise<string>((resolve) => {
      // Ctrl-C is no answer: after a no, a command may go on.
      prompt.once('SIGINT', () => process.exit(EXIT.interrupted));
      prompt.once('close', () => resolve(''));
      prompt.question(`${printable(question)} [y/N] `, resolve);
    });
    prompt.close();
    return isYes(answer);
  },
};
