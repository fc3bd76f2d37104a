import { Command, Option } from 'commander';
import { type SyncFlags, chooseName, findPlace } from '../../agent/chosen-log.js';
import { parseSandboxName } from '../../config/sandbox-name.js';
import { EXIT } from '../../base/errors.js';
import { followLog } from '../../openshell/logs/follow.js';
import { type SyncResult, describeSync, importFile, syncLog } from '../../openshell/logs/sync.js';
import { printable } from '../../base/text.js';
import { withoutTag } from '../../sandbox/logs.js';
import { withLogChoice } from './choice.js';
import { withGateway } from '../options/gateway.js';
import { withExamples } from '../help.js';
import { print, printJson, ui } from '../terminal.js';

interface Flags extends SyncFlags {
  from?: string;
  follow?: boolean;
  json?: boolean;
}

async function sync(log: string, flags: Flags): Promise<SyncResult> {
  const name = withoutTag(log);
  const { from, follow } = flags;
  if (from !== undefined) return importFile({ name, log }, from, ui);
  const options = { name: parseSandboxName(name), log, place: await findPlace(name, flags) };
  if (!follow) return syncLog(options, ui);
  const stop = new AbortController();
  const interrupt = (): void => (stop.signal.aborted ? process.exit(EXIT.interrupted) : stop.abort());
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, interrupt);
  return followLog(options, stop.signal, ui);
}

export function command(): Command {
  const base = new Command('sync').description("Add an OpenShell sandbox's events to its audit log");
  return withExamples(
    withGateway(withLogChoice(base))
      .option('--follow', 'keep storing new events until interrupted')
      .addOption(
        new Option(
          '--from <file>',
          'read a saved text log or OCSF JSON Lines; - is standard input',
        ).conflicts('follow'),
      )
      .option('--json', 'print the counts as JSON'),
    'b2c audit sync',
    'b2c audit sync --name b2c-abcd-001 --follow',
    'b2c audit sync --name b2c-abcd-001 --from sandbox.log',
  ).action(async (flags: Flags) => {
    const log = await chooseName(flags, 'write', ui);
    const result = await sync(log, flags);
    const name = withoutTag(log);
    if (flags.json) printJson({ name, ...result });
    else print(printable(`${name}: ${describeSync(result)}.`));
  });
}
