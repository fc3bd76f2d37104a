import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../base/errors.js';
import { privateFolder } from '../../base/host/state.js';
import { type Ui, requireConsent, withProgress } from '../../base/ui.js';
import type { OpenShell, Sandbox } from '../gateway/client.js';
import { requireOwnPolicy } from '../gateway/enforcement.js';
import { describePhase } from '../gateway/phases.js';
import { ProgramFailure, type Secret, knownFix, runTool } from '../gateway/programs.js';
import { describeUnloaded, storedPolicy } from '../gateway/read-policy.js';
import { DRAFT, PROJECT_COPY, type Step } from '../plan/step.js';
import { syncLog } from '../logs/sync.js';
import type { Upload } from '../upload/upload.js';
import { haltIfStopping, withTemporaryFolder } from '../../base/host/ending.js';
import { commitUpload } from '../upload/repository.js';

export interface Runner {
  /** The name of the sandbox's audit log. */
  log: string;
  client: OpenShell;
  secrets: readonly Secret[];
  ui: Ui;
  yes?: boolean;
  /** With the sandbox's name, and the folder that keeps a copy of what it got. */
  upload?: Upload & { name: string; baseline: string };
}

const DEADLINE_SECONDS: Partial<Record<Step['kind'], number>> = {
  'build-image': 1800,
  'push-image': 1800,
  'pull-image': 1800,
  'upload-project': 1800,
  download: 1800,
  'create-sandbox': 900,
  'stop-sandbox': 360,
  'start-sandbox': 360,
};

const GO_ON = 'Once the cause is mended, run the same command again: it goes on from here.';
const HINTS: Partial<Record<Step['kind'], string>> = {
  'pull-image':
    'The sandbox was kept. If only the gateway can pull this image, run `b2c agent remove` and then this again.',
  download: 'The sandbox was kept, and the saved files may be incomplete. Run the same command again.',
  'start-sandbox': 'The sandbox was kept, with its files. Once the cause is mended, run this again.',
};

function hintFor({ kind }: Step, said: string): string {
  if (kind === 'delete-provider' && said.includes('is attached to')) {
    return 'A sandbox that is not this one uses that provider. Choose another name with --name, or detach it there.';
  }
  return knownFix(said) ?? HINTS[kind] ?? GO_ON;
}

/** Runs a step's command. `files` gives the real path for each placeholder among its words. */
async function runCommand(
  step: Step,
  { secrets, ui }: Runner,
  files = new Map<string, string>(),
): Promise<void> {
  if (!step.argv) return;
  await haltIfStopping();
  const [program, ...args] = step.argv;
  try {
    const options = { secrets, reveal: step.secret, timeoutSeconds: DEADLINE_SECONDS[step.kind] ?? 120 };
    await withProgress(ui, (onLine) =>
      runTool([program, ...args.map((word) => files.get(word) ?? word)], { ...options, onLine }),
    );
  } catch (error) {
    // Someone who brings an image may have no Docker at all.
    if (step.kind === 'pull-image') throw new Failure(messageOf(error), HINTS[step.kind]);
    if (!(error instanceof ProgramFailure)) throw error;
    // Another run was quicker with the same profile.
    if (step.kind === 'import-profile' && error.said.includes('already exists')) return;
    throw new Failure(error.message, hintFor(step, error.said));
  }
}

function runWithDraft(step: Step, draft: string, runner: Runner): Promise<void> {
  return withTemporaryFolder('b2c-draft-', (folder) => {
    const file = join(folder, 'draft.yaml');
    writeFileSync(file, draft);
    return runCommand(step, runner, new Map([[DRAFT, file]]));
  });
}

async function saveLog(name: string, { client, log, ui, yes }: Runner): Promise<void> {
  try {
    await syncLog({ name, log, place: client.place }, ui);
  } catch (error) {
    ui.warn(`The log of ${name} was not saved. ${messageOf(error)}`);
    await requireConsent(ui, `Delete ${name}, and lose its log?`, yes);
  }
}

/** For about a second after its creation, a sandbox can be reported as not found. */
async function requireReady(step: Step, client: OpenShell): Promise<void> {
  // One that is being started may still show the phase in which it stopped.
  const ends = step.kind === 'create-sandbox' ? ['Ready', 'Error', 'Completed'] : ['Ready'];
  const sandbox = (await client.waitFor(step.subject, (found) => ends.includes(found?.phase ?? ''), {
    seconds: 60,
    until: 'ready',
  })) as Sandbox;
  if (sandbox.phase === 'Ready') return requireOwnPolicy(sandbox);
  const phase = describePhase(sandbox);
  throw new Failure(`The sandbox ${sandbox.name} did not start, and is in ${phase}.`, hintFor(step, phase));
}

/** `policy set --wait` also exits 0 for a policy that it stored earlier, and that never loaded. */
async function requireLoaded(name: string, client: OpenShell): Promise<void> {
  const sandbox = await client.sandbox(name);
  const unloaded = sandbox && (await storedPolicy(client, sandbox)).unloaded;
  if (!unloaded) return;
  throw new Failure(
    `The sandbox ${name} ${describeUnloaded(unloaded)}.`,
    `See why with \`${client.commandLine('logs', name)}\`. ${GO_ON} To start afresh, run: b2c agent remove ${name}`,
  );
}

/** Runs one step of a plan, and waits until its effect is there. */
export async function runStep(step: Step, runner: Runner): Promise<void> {
  const { client, ui, upload } = runner;
  const { kind, subject, sandboxId } = step;
  ui.step(step.title);
  if (kind === 'sync-log') return saveLog(subject, runner);
  if (kind === 'delete-sandbox' && (await client.sandbox(subject))?.id !== sandboxId) {
    throw new Failure(
      `The sandbox ${subject} was replaced or deleted meanwhile. It was not touched.`,
      'Run this again.',
    );
  }
  if (kind === 'upload-project' && upload) {
    return upload.withCopy(async (copy) => {
      await runCommand(step, runner, new Map([[PROJECT_COPY, copy]]));
      await withProgress(ui, (report) => {
        report('Making it a git repository');
        return commitUpload(upload.name, { copy, baseline: upload.baseline }, client, ui);
      });
    });
  }
  if (kind === 'download') privateFolder(subject);
  await (step.draft === undefined ? runCommand(step, runner) : runWithDraft(step, step.draft, runner));
  if (kind === 'delete-sandbox') await client.waitUntilGone({ name: subject, id: sandboxId });
  if (kind === 'create-sandbox' || kind === 'start-sandbox') await requireReady(step, client);
  if (kind === 'set-policy') await requireLoaded(subject, client);
}
