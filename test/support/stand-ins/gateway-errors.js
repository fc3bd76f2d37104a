import { Refusal } from './store.js';

/** An error as OpenShell prints it: long text is folded onto lines that start with a bar. */
export function cliError(message) {
  return new Refusal(
    `Error:   × ${message.replace(/(.{1,60})(?: |$)/g, '$1\n  │ ').replace(/\n {2}│ $/, '')}`,
  );
}

const coded = (phrase) => (message) => cliError(`code: '${phrase}', message: "${message}"`);

export const notFound = coded('Some requested entity was not found');
export const exists = coded('Some entity that we attempted to create already exists');
export const invalid = coded('Client specified an invalid argument');
export const precondition = coded("The system is not in a state required for the operation's execution");
