// Standard input and output carry the protocol, so a question goes to the terminal itself.
import { open } from 'node:fs/promises';
import { printable } from '../../base/text.js';
import { isYes } from '../../base/ui.js';
import { runProgramSync } from '../../base/host/programs.js';

/** An MCP client with a full-screen interface shares its terminal with us, and would fight us for the keys. */
function isTaken(fd: number): boolean {
  const { stdout } = runProgramSync('/bin/stty', ['-a'], { stdio: [fd, 'pipe', 'ignore'] });
  return /-icanon\b/.test(stdout);
}

/** Shows the lines and asks yes or no; the default is no. Gives `undefined` where there is no terminal. */
export async function askOnTerminal(
  lines: readonly string[],
  question: string,
): Promise<boolean | undefined> {
  const terminal = await open('/dev/tty', 'r+').catch(() => undefined);
  try {
    if (!terminal || isTaken(terminal.fd)) return undefined;
    await terminal.write([...lines, `${question} [y/N] `].map(printable).join('\n'));
    const { buffer, bytesRead } = await terminal.read();
    return isYes(buffer.toString('utf8', 0, bytesRead));
  } finally {
    await terminal?.close();
  }
}
