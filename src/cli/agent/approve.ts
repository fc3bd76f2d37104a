import { Command } from 'commander';
import { Failure, UsageError } from '../../base/errors.js';
import { type Waiting, giveAnswer, waitingRequests } from '../../proxy/approvals.js';
import { printable } from '../../base/text.js';
import { withExamples } from '../help.js';
import { print, printJson, ui } from '../terminal.js';

interface Flags {
  deny?: boolean;
  yes?: boolean;
  list?: boolean;
  json?: boolean;
}

function describe({
  id,
  sandbox,
  project,
  request,
  reason,
  details = [],
  expires_ms,
}: Waiting): [string, string[]] {
  const left = Math.max(0, Math.round((expires_ms - Date.now()) / 1000));
  return [
    `${id}  ${request}`,
    [reason, ...details, `Sandbox ${sandbox} in ${project}; ${left} seconds left.`],
  ];
}

function list(waiting: Waiting[], { json }: Flags): void {
  for (const held of waiting) {
    const { id, sandbox, project, request, reason, details, expires_ms } = held;
    const [title, lines] = describe(held);
    if (json) printJson({ id, sandbox, project, request, reason, details, expires_ms });
    else print(printable(title), ...lines.map((line) => `  ${printable(line)}`));
  }
  if (waiting.length === 0) ui.step('No request is waiting.');
}

async function answerFor(held: Waiting): Promise<boolean> {
  ui.show(...describe(held));
  const answer = await ui.ask('Allow this request, once?');
  if (answer !== undefined) return answer;
  throw new UsageError(
    'There is no terminal to ask.',
    `Answer with "b2c agent approve ${held.id}", or add --deny.`,
  );
}

async function approve(id: string | undefined, flags: Flags): Promise<void> {
  const waiting = waitingRequests().filter((held) => id === undefined || held.id === id.trim().toLowerCase());
  if (flags.list || (flags.json && !id && !flags.yes && !flags.deny)) return list(waiting, flags);
  if (waiting.length === 0) {
    throw new Failure(
      id ? `No request ${id} is waiting: it was answered, or its time ran out.` : 'No request is waiting.',
    );
  }
  if (flags.yes && !flags.deny && waiting.length > 1) {
    throw new UsageError(
      `${waiting.length} requests are waiting, and --yes approves only one.`,
      'Name it; "b2c agent approve --list" shows them.',
    );
  }
  for (const held of waiting) {
    const allowed = !flags.deny && (id !== undefined || flags.yes || (await answerFor(held)));
    if (!giveAnswer(held.id, allowed ? 'approved' : 'refused')) {
      throw new Failure(`Request ${held.id} no longer waits, so your answer had no effect.`);
    }
    if (flags.json) printJson({ id: held.id, request: held.request, allowed });
    else print(`${allowed ? 'Approved' : 'Denied'}: ${printable(held.request)}`);
  }
}

export function command(): Command {
  const approveCommand = new Command('approve')
    .description('Answer the requests that a "confirm" rule holds in a running sandbox')
    .argument('[id]', 'approve this request without a question (default: ask about each)')
    .option('--deny', 'deny the named request, or all that wait')
    .option('-y, --yes', 'approve without a question, if only one request waits')
    .option('--list', 'show what waits, and answer nothing')
    .option('--json', 'print one JSON object per request')
    .action(approve);
  return withExamples(
    approveCommand,
    'b2c agent approve',
    'b2c agent approve --list',
    'b2c agent approve 3f9a1c20 --deny',
  );
}
