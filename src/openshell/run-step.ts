import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../errors.js';
import { privateFolder, statePath } from '../state.js';
import { type Ui, requireConsent } from '../ui.js';
import type { OpenShell } from './client.js';
import { requireOwnPolicy } from './observe.js';
import { knownFix } from './preflight.js';
import { ProgramFailure, type Secret, runProgram } from './programs.js';
import { DRAFT, PROJECT_COPY, type Step } from './steps.js';
import { syncLog } from './sync.js';
import type { Upload } from './upload.js';

export interface Runner {
  client: OpenShell;
  secrets: readonly Secret[];
  ui: Ui;
  yes?: boolean;
  upload?: Upload;
}

const DEADLINE_SECONDS: Partial<Record<Step['kind'], number>> = {
  'build-image': 1800,
  'push-image': 1800,
  'pull-image': 1800,
  'upload-project': 1800,
  download: 1800,
  'create-sandbox': 900,
  'start-sandbox': 360,
};

function hintFor({ kind }: Step, said: string): string {
  if (kind === 'delete-provider' && said.includes('is attached to')) {
    return 'A sandbox that is not this one uses that provider. Choose another name with --name, or detach it there.';
  }
  if (kind === 'pull-image') {
    return 'The sandbox was kept. If only the gateway can pull this image, delete the sandbox yourself and run this again.';
  }
  if (kind === 'download')
    return 'The sandbox was kept, and the saved files may be incomplete. Run the same command again.';
  return knownFix(said) ?? 'Once the cause is mended, run the same command again: it goes on from here.';
}

async function runCommand(step: Step, { secrets }: Runner): Promise<void> {
  if (!step.argv) return;
  const [program, ...args] = step.argv;
  const drafts =
    step.draft === undefined ? undefined : mkdtempSync(join(privateFolder(statePath()), 'draft-'));
  try {
    if (drafts) writeFileSync(join(drafts, 'draft.yaml'), step.draft ?? '');
    await runProgram(
      [program, ...args.map((word) => (drafts && word === DRAFT ? join(drafts, 'draft.yaml') : word))],
      {
        secrets,
        reveal: step.secret,
        timeoutSeconds: DEADLINE_SECONDS[step.kind] ?? 120,
      },
    );
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    // Another run was quicker with the same profile.
    if (step.kind === 'import-profile' && error.said.includes('already exists')) return;
    throw new Failure(error.message, hintFor(step, error.said));
  } finally {
    if (drafts) rmSync(drafts, { recursive: true, force: true });
  }
}

async function saveLog(name: string, { client, ui, yes }: Runner): Promise<void> {
  try {
    await syncLog({ name, gateway: client.gateway }, ui);
  } catch (error) {
    ui.warn(`The log of ${name} was not saved. ${messageOf(error)}`);
    await requireConsent(ui, `Delete ${name}, and lose its log?`, yes);
  }
}

/** Runs one step of a plan, and waits until its effect is there. */
export async function runStep(step: Step, runner: Runner): Promise<void> {
  const { client, ui } = runner;
  const { kind, subject, sandboxId } = step;
  ui.step(step.title);
  if (kind === 'sync-log') return saveLog(subject, runner);
  if (kind === 'delete-sandbox' && (await client.sandbox(subject))?.id !== sandboxId) {
    throw new Failure(
      `The sandbox ${subject} was replaced or deleted meanwhile. It was not touched.`,
      'Run this again.',
    );
  }
  if (kind === 'upload-project' && step.argv) {
    const [program, ...args] = step.argv;
    return runner.upload?.withCopy((copy) =>
      runCommand(
        { ...step, argv: [program, ...args.map((word) => (word === PROJECT_COPY ? copy : word))] },
        runner,
      ),
    );
  }
  if (kind === 'download') privateFolder(subject);
  await runCommand(step, runner);
  if (kind === 'delete-sandbox')
    await client.waitFor(subject, (found) => !found, { seconds: 300, until: 'gone' });
  if (kind === 'create-sandbox' || kind === 'start-sandbox') {
    // For about a second after its creation, a sandbox can be reported as not found.
    const ready = await client.waitFor(subject, (found) => found?.phase === 'Ready', {
      seconds: 60,
      until: 'ready',
    });
    if (ready) requireOwnPolicy(ready);
  }
}
