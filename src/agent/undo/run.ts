// `changes undo`. It is the person's act, so the sandbox's level and rules do not bind it. The limits do.
import { randomBytes } from 'node:crypto';
import { openLog } from '../../audit/log.js';
import { parseAddress } from '../../base/address.js';
import { Failure, UsageError, messageOf } from '../../base/errors.js';
import { withLock } from '../../base/host/lock.js';
import { count } from '../../base/text.js';
import { type Ui, requireConsent, withProgress } from '../../base/ui.js';
import { type RunPlan, planRun } from '../../embedded/plan.js';
import type { StartChoices } from '../../sandbox/backend.js';
import { type Hosts, hostsOf } from '../../journal/hosts.js';
import type { Change, Run } from '../../journal/model.js';
import { attemptsAt, leftoversOf } from '../../journal/select.js';
import { Contents } from '../../journal/store/contents.js';
import { journalFiles } from '../../journal/store/files.js';
import type { Plan } from '../../journal/undo/plan.js';
import { type UndoParts, undoChanges } from '../../journal/undo/undo.js';
import { maskUrl, maskWords, newJob } from '../../masking/masker.js';
import { decide } from '../../policy/decide.js';
import type { AccessPolicy } from '../../policy/model.js';
import { createProxy } from '../../proxy/proxy.js';
import { withoutTag } from '../../sandbox/logs.js';
import { resolveSandbox } from '../../sandbox/resolve.js';
import type { OpenJournal } from './journal.js';
import { signedInRemote } from './logins.js';
import { countSteps, planLines } from './words.js';

export interface UndoOptions extends StartChoices {
  dryRun?: boolean;
  force?: boolean;
}

interface UndoResult {
  /** The undo's own run, if it had anything to write. */
  run?: string;
  changes: Change[];
  left: Plan['left'];
}

/** Nothing is sent before this has passed: the project's files may have been changed to name another host. */
function requireSameHosts(runs: readonly Run[], { instance }: RunPlan): void {
  const now = hostsOf(instance.settings);
  for (const { id, hosts } of runs) {
    const name = (Object.keys(hosts) as (keyof Hosts)[]).find((each) => hosts[each] !== now[each]);
    if (!name) continue;
    throw new UsageError(
      `Run ${id} used ${hosts[name]} as its ${name} host, but the configuration names ${now[name] ?? 'none'}. Nothing was sent.`,
      'Choose the instance of that run with --instance or --config, in its project.',
    );
  }
}

function refusalOf(
  policy: AccessPolicy,
  { method, url }: { method: string; url: string },
): string | undefined {
  const { host, pathname: path } = new URL(url);
  const { verdict, reason } = decide(policy, { ...parseAddress(host, 'The journal'), method, path });
  return verdict === 'deny' ? reason : undefined;
}

function maskedReasons(left: Plan['left'], { changes, maskerOf }: OpenJournal): Plan['left'] {
  const masked = new Map(left);
  for (const change of changes) {
    const [reasons, masker] = [left.get(change.id), maskerOf?.(change)];
    if (reasons && masker)
      masked.set(
        change.id,
        reasons.map((reason) => maskWords(reason, change.writes, masker)),
      );
  }
  return masked;
}

/** `showPlan` prints a plan's lines. */
export async function runUndo(
  journal: OpenJournal,
  chosen: Change[],
  options: UndoOptions,
  ui: Ui,
  showPlan: (lines: string[]) => void,
): Promise<UndoResult> {
  const attempts = attemptsAt(chosen, journal.runs);
  const changes = [...new Set([...chosen, ...leftoversOf(attempts, journal.changes)])];
  const runs = journal.runs.filter(({ id }) => changes.some(({ run }) => run === id));
  const choices = {
    ...options,
    name: withoutTag(journal.name),
    safetyLevel: undefined,
    allowHost: undefined,
    model: undefined,
  };
  const plan = planRun(choices);
  requireSameHosts(runs, plan);
  if (plan.changes.length > 0) {
    ui.show("The project's files ask for more than you have agreed to:", plan.changes);
    await requireConsent(ui, 'Go on with these changes?', options.yes);
  }

  const safety = { ...plan.instance.safety, level: undefined, rules: [], confirm: false };
  const { policy } = resolveSandbox({ ...plan.instance, safety }, {}, { ...choices, backend: 'embedded' });
  const files = journalFiles(journal.name);
  const log = await openLog(journal.name);
  const masker = changes.map((change) => journal.maskerOf?.(change)).find(Boolean);
  const undoing = {
    changes: changes.map(({ id }) => id),
    shown: masker && ((text: string) => maskUrl(text, newJob(masker))),
  };
  const { name, project, secrets, upstream } = plan;
  const proxy = createProxy({
    sandbox: { name, project },
    policy,
    secrets,
    upstream,
    key: randomBytes(32),
    log,
    source: 'undo',
    undoing,
    ui,
  });
  const scopes = [...new Set(changes.flatMap(({ writes }) => writes.flatMap((write) => write.scopes ?? [])))];
  let hasWritten = false;

  async function approve(next: Plan): Promise<'agreed' | 'asked' | 'declined'> {
    showPlan(planLines(changes, { ...next, left: maskedReasons(next.left, journal) }));
    if (options.dryRun || next.steps.length === 0) return 'declined';
    await requireConsent(
      ui,
      `Undo this on ${new URL(next.steps[0]?.item.url ?? '').host} (${countSteps(next.steps)})?`,
      options.yes,
    );
    hasWritten = true;
    return options.yes ? 'agreed' : 'asked';
  }

  const progress: UndoParts['progress'] = (doing, total, work) => {
    let done = 0;
    ui.step(doing);
    return withProgress(ui, (report) => work((amount) => report(`${(done += amount)} of ${total}`)));
  };

  async function undo(): Promise<UndoResult> {
    // An open run keeps the contents from being pruned meanwhile.
    const writer = options.dryRun ? undefined : await (await proxy.journal()).recorder.open();
    const left = await undoChanges(changes, {
      remote: signedInRemote(proxy, policy.input.settings, scopes),
      instance: hostsOf(policy.input.settings).instance,
      attempts,
      contents: writer?.contents ?? new Contents(files),
      force: options.force ?? false,
      refusalOf: (request) => refusalOf(policy, request),
      approve,
      progress,
    });
    writer?.add({ undone: undoing.changes.filter((id) => !left.has(id)) });
    return { run: hasWritten ? proxy.run : undefined, changes, left: maskedReasons(left, journal) };
  }

  try {
    return await withLock(`${files.lock}.undo`, undo);
  } catch (error) {
    if (error instanceof UsageError || (error instanceof Failure && !hasWritten)) throw error;
    const hint = `Run the same command again to ${hasWritten ? 'finish it' : 'try once more'}.`;
    throw new Failure(`The undo of ${count(changes.length, 'change')} stopped: ${messageOf(error)}`, hint);
  } finally {
    await proxy.close().finally(() => log.close());
  }
}
