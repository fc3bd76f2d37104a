// One line at the bottom of a terminal that shows how long work has taken, and its latest news.
import { printable } from '../base/text.js';
import type { Progress } from '../base/ui.js';

const REDRAW_MS = 200;

let isShown = false;

/** Makes room for a lasting line. The next redraw brings the progress back. */
export function clearProgress(): void {
  if (isShown) process.stderr.write('\r\x1b[K');
  isShown = false;
}

export function startProgress(): Progress | undefined {
  const { stderr, env } = process;
  if (!stderr.isTTY || env.TERM === 'dumb') return undefined;
  const started = Date.now();
  let news = '';
  const timer = setInterval(() => {
    const seconds = Math.floor((Date.now() - started) / 1000);
    // Quick steps would only flicker.
    if (seconds === 0) return;
    const line = `  ${seconds} s  ${printable(news)}`;
    stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    isShown = true;
  }, REDRAW_MS).unref();
  return {
    report: (text) => void (news = text),
    end() {
      clearInterval(timer);
      clearProgress();
    },
  };
}
