import { isAmong } from '../../../base/address.js';
import { messageOf } from '../../../base/errors.js';
import type { ProxyOptions } from '../../proxy.js';
import type { Call, Stage } from '../../stage.js';
import type { MaskParts } from '../mask/parts.js';
import type { Journal } from './journal.js';

export interface RunChoices {
  /** False keeps the list alone. */
  undo?: boolean;
  /** What the command that undoes the run needs, in order to find its journal and its instance. */
  flags: readonly string[];
}

export interface JournalOptions extends ProxyOptions {
  run: string;
  person: string;
  placeholders: Record<string, string>;
  /** Set if the sandbox does not see customer data. A preview and the summary then show none either. */
  mask?: Pick<MaskParts, 'content' | 'words'>;
}

export interface JournalStages {
  /** Comes before the confirmation, and tells it what a write would change. */
  preview: Stage;
  /** Keeps what each write replaces. */
  keep: Stage;
  open: () => Promise<Journal>;
  /** After the stages are closed: what the run changed, as a heading and lines. */
  summary?: [string, string[]];
}

export function journalStages(options: JournalOptions): JournalStages {
  const b2cHosts = options.policy.addresses.filter(({ kind }) => kind === 'b2c');
  // What earlier stages send for their own needs only reads. It has not been judged, and so has no effect.
  const isWrite = ({ request, decision, purpose = 'undo' }: Call): boolean =>
    purpose === 'undo' && decision.effect !== 'read' && isAmong(request, b2cHosts);
  let journal: Promise<Journal> | undefined;
  const open = (): Promise<Journal> =>
    (journal ??= import('./journal.js').then(({ Journal }) => new Journal(options)));

  async function close(): Promise<void> {
    stages.summary = await (await journal)?.close();
    await (await import('../../../journal/store/prune.js')).pruneAll(options.log.name);
  }

  const stages: JournalStages = {
    open,
    preview: {
      name: 'preview',
      concerns: (call) => call.decision.verdict === 'confirm' && isWrite(call),
      async handle(call, next, send) {
        call.details.push(...(await (await open()).preview(call, send)));
        return next();
      },
    },
    keep: {
      name: 'journal',
      concerns: isWrite,
      handle: async (call, next, send) => (await open()).keep(call, next, send),
      close: () =>
        close().catch((error: unknown) =>
          options.ui.warn(`The journal could not be closed: ${messageOf(error)}`),
        ),
    },
  };
  return stages;
}
