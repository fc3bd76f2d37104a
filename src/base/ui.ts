import { Failure, UsageError } from './errors.js';

/** A line that shows how long the last step has taken so far, with its latest news. It goes away at the end. */
export interface Progress {
  report(news: string): void;
  end(): void;
}

/** How work that takes a while talks to the user. All of it goes to stderr; results are return values. */
export interface Ui {
  /** One line of progress. */
  step(message: string): void;
  warn(message: string): void;
  /** A heading with indented lines below it, such as a difference to review. */
  show(heading: string, lines: readonly string[]): void;
  /** Asks yes or no on the terminal; the default is no. Gives `undefined` where there is no terminal. */
  ask(question: string): Promise<boolean | undefined>;
  /** Gives `undefined` where there is no terminal. Use `withProgress`. */
  startProgress?(): Progress | undefined;
}

/** Shows progress on a terminal during long work. Announce the work with `ui.step` first, and ask nothing within it. */
export async function withProgress<T>(ui: Ui, work: (report: Progress['report']) => Promise<T>): Promise<T> {
  const progress = ui.startProgress?.();
  try {
    return await work((news) => progress?.report(news));
  } finally {
    progress?.end();
  }
}

export function isYes(answer: string): boolean {
  return /^y(es)?$/i.test(answer.trim());
}

/** Returns once the user has agreed, on the terminal or with `--yes`. */
export async function requireConsent(ui: Ui, question: string, yes: boolean | undefined): Promise<void> {
  const answer = yes || (await ui.ask(question));
  if (answer === undefined) {
    throw new UsageError(
      `There is no terminal to ask: ${question}`,
      'If you agree, run it again with --yes.',
    );
  }
  if (!answer) throw new Failure('Cancelled; nothing was changed.');
}
