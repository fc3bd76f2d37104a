// `--upload`: what would go in, and whether it may replace what is there.
import { existsSync, lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Instance } from '../../config/types.js';
import { sha256 } from '../../base/host/records.js';
import { count } from '../../base/text.js';
import { type Ui, requireConsent } from '../../base/ui.js';
import { agentKeys } from '../wanted/agent.js';
import { type OpenShell, type Sandbox } from '../gateway/client.js';
import { type UploadSelection, describeLeftOut, selectUpload } from './selection.js';
import { withStagedUpload } from './staging.js';
import { PROJECT_INSIDE } from '../wanted/wanted.js';
import { keepBaseline } from '../work/baseline.js';

export interface Upload {
  selection: UploadSelection;
  /** Changes when a selected file does. Unset if there is none. */
  stamp?: string;
  /** Calls `use` with a temporary folder that holds the selection. */
  withCopy(use: (folder: string) => Promise<void>): Promise<void>;
}

function stampOf({ root, files, links }: UploadSelection): string {
  const stats = files.map((path) => lstatSync(join(root, path), { throwIfNoEntry: false }));
  return sha256(JSON.stringify([files, links, stats.map((each) => [each?.size, each?.ctimeMs])]));
}

/** Chooses the files, and says which stay behind. */
export async function prepareUpload(instance: Instance, ui: Ui): Promise<Upload> {
  const agentSecrets = agentKeys().map(({ value }) => value);
  const selection = await selectUpload(instance, agentSecrets);
  const stamp = stampOf(selection);
  if (selection.leftOut.length > 0) ui.show('Left out of the upload:', describeLeftOut(selection));
  if (selection.files.length === 0) ui.warn('--upload: no file of the project is left to upload.');
  const withCopy: Upload['withCopy'] = async (use) => {
    if (stampOf(selection) === stamp) return withStagedUpload(selection, posix.basename(PROJECT_INSIDE), use);
    ui.step('The project has changed meanwhile, and is searched for secrets again');
    return (await prepareUpload(instance, ui)).withCopy(use);
  };
  return { selection, stamp: selection.files.length > 0 ? stamp : undefined, withCopy };
}

async function mayHoldProject(client: OpenShell, { name, phase }: Sandbox): Promise<boolean> {
  if (phase !== 'Ready') return true;
  const listed = await client.probe(name, ['ls', '-A', posix.dirname(PROJECT_INSIDE)]);
  return listed.split('\n').includes(posix.basename(PROJECT_INSIDE));
}

/** Whether to upload into a sandbox that someone may have worked in. `last` is the stamp of what it got before. */
export async function confirmUpload(
  upload: Upload,
  sandbox: Sandbox,
  {
    client,
    ui,
    last,
    baseline,
    yes,
  }: { client: OpenShell; ui: Ui; last?: string; baseline: string; yes?: boolean },
): Promise<boolean> {
  const { selection, stamp } = upload;
  if (!(await mayHoldProject(client, sandbox))) return true;
  if (stamp === last) {
    ui.step(`The project has not changed since its upload, so ${PROJECT_INSIDE} stays as it is`);
    // Release 0.1.0 kept no copy of its upload, and the unchanged project is one.
    if (!existsSync(baseline)) await upload.withCopy((copy) => Promise.resolve(keepBaseline(copy, baseline)));
    return false;
  }
  const files = count(selection.files.length, 'file');
  if (!yes) ui.step(`To keep the work in ${sandbox.name}, first run: b2c agent pull --name ${sandbox.name}`);
  await requireConsent(
    ui,
    `Write ${files} over ${PROJECT_INSIDE} in ${sandbox.name}, and lose what was changed in them there?`,
    yes,
  );
  return true;
}
