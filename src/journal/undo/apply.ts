// Carries out the plan of an undo.
import { createWriteStream, statSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import pMap from 'p-map';
import yazl from 'yazl';
import { withTemporaryFolder } from '../../base/host/ending.js';
import type { JsonObject } from '../../base/json.js';
import { FORMS, changedFields } from '../../catalog/undo/forms.js';
import { PARALLEL } from '../dav/listing.js';
import { FEW } from '../dav/reader.js';
import { postMethod } from '../dav/snapshot.js';
import { childUrl, foldersAbove, namesOf } from '../dav/urls.js';
import { bytesOf, readAnswer } from '../documents.js';
import {
  FOLDER,
  Lasting,
  type Remote,
  type RemoteRequest,
  UnexpectedStatus,
  isContent,
  isLasting,
  isSuccess,
} from '../model.js';
import type { Contents } from '../store/contents.js';
import { type Plan, type Step, isActivation, leave, removalOfActive } from './plan.js';

interface ApplyParts {
  remote: Remote;
  contents: Contents;
  onDone: (steps: number) => void;
}

async function send(remote: Remote, request: RemoteRequest): Promise<void> {
  const status = await remote(request, (answer) => answer.status);
  const isAlreadyGone = request.method === 'DELETE' && status === 404;
  if ((!isSuccess(status) || status === 207) && !isAlreadyGone)
    throw new UnexpectedStatus(request.method, status);
}

function upload(remote: Remote, url: string, source: NodeJS.ReadableStream): Promise<void> {
  return withTemporaryFolder('b2c-undo-', async (folder) => {
    const file = `${folder}/upload`;
    await pipeline(source, createWriteStream(file, { mode: 0o600 }));
    await send(remote, { method: 'PUT', url, body: { file, size: statSync(file).size } });
  });
}

/** Sends many files as one archive. It has the name that `code watch` gives one, which every level may delete again. */
async function uploadAll({ remote, contents }: ApplyParts, folder: string, steps: Step[]): Promise<void> {
  const zip = new yazl.ZipFile();
  const archive = new PassThrough();
  const fail = (error: Error): void => void archive.destroy(error);
  zip.on('error', fail).outputStream.pipe(archive);
  for (const { item, to } of steps) {
    const name = namesOf(item.url).slice(namesOf(folder).length).join('/');
    if (to === FOLDER) zip.addEmptyDirectory(name);
    else zip.addReadStreamLazy(name, (give) => give(null, contents.stream(to ?? '').on('error', fail)));
  }
  zip.end();
  const url = childUrl(folder, [`_upload-${Date.now()}.zip`]);
  await upload(remote, url, archive);
  const status = await postMethod(remote, url, 'UNZIP');
  await send(remote, { method: 'DELETE', url });
  if (!isSuccess(status)) throw new UnexpectedStatus('UNZIP', status);
}

async function restoreDocument(
  { remote, contents }: ApplyParts,
  { item, links, from, to }: Step,
): Promise<void> {
  const { form = 'document', takes = [] } = item.document ?? {};
  const target = to === null ? null : (JSON.parse((await contents.read(to)).toString()) as JsonObject);
  const wasPatched = links.every(({ write }) => write.method === 'PATCH');
  const stateOf = async (value: JsonObject | null): Promise<string | null> =>
    value && contents.hashOf(bytesOf(value));
  let unlessChanged: Record<string, string> = {};
  async function read(): Promise<JsonObject | null> {
    const answer = await readAnswer(remote, item.url);
    // With this header, OCAPI refuses a write if someone else has written since the read.
    const state = form === 'document' ? answer?._resource_state : undefined;
    unlessChanged = typeof state === 'string' ? { 'x-dw-resource-state': state } : {};
    return answer && FORMS[form].stateOf(answer, new URL(item.url));
  }
  let current = await read();
  if (![from, to].includes(await stateOf(current))) throw new Lasting('it has been changed just now');

  for (let attempt = 0; (await stateOf(current)) !== to; attempt += 1) {
    const request = FORMS[form].restore({ url: new URL(item.url), current, target, takes, wasPatched })[
      attempt
    ];
    if (!request) {
      const fields = changedFields(current ?? {}, target ?? {}).join(', ');
      throw new Lasting(
        attempt > 0 ? `the server keeps other values for ${fields}` : 'the API has no way to',
      );
    }
    const { method, url, json } = request;
    const headers = { ...unlessChanged, ...(json && { 'content-type': 'application/json' }) };
    const body = json && Buffer.from(JSON.stringify(json));
    await send(remote, { method, url: new URL(url, item.url).href, headers, body });
    // A deployment goes on for minutes after it was accepted.
    current = form === 'deployment' ? target : await read();
  }
}

/** What is refused is added to `plan.left`. Any other failure rejects. */
export async function applyPlan(plan: Plan, parts: ApplyParts): Promise<void> {
  const { remote, contents, onDone } = parts;
  const failed = new Set<Step>();
  async function attempt(steps: Step[], work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isLasting(error)) throw error;
      for (const step of steps) if (failed.add(step)) leave(plan, step, `was not put back: ${error.message}`);
    }
  }
  const each = (
    steps: Step[],
    work: (step: Step) => Promise<unknown>,
    options = PARALLEL,
  ): Promise<unknown> => pMap(steps, (step) => attempt([step], () => work(step)), options);
  const remove = ({ item }: Step): Promise<void> =>
    send(remote, { method: 'DELETE', url: item.api ?? item.url });
  const write = ({ item, to }: Step): Promise<void> => {
    if (isContent(to)) return upload(remote, item.url, contents.stream(to));
    return send(remote, item.api ? { method: 'PUT', url: item.api } : { method: 'MKCOL', url: item.url });
  };
  const counted = (work: (step: Step) => Promise<void>) => (step: Step) =>
    work(step).finally(() => onDone(1));
  const IN_ORDER = { concurrency: 1 };

  const files = plan.steps.filter(({ item }) => !item.document).sort((a, b) => (a.key < b.key ? -1 : 1));
  const inTheWay = files.filter(
    ({ from, to }) => from !== null && to !== null && (from === FOLDER || to === FOLDER),
  );
  await each(inTheWay, remove);

  // A code version, or another folder directly in a top folder, is restored by itself.
  const writes = files.filter((step) => step.to !== null && !failed.has(step));
  const areaOf = (step: Step): string | undefined => foldersAbove(step.key).at(-1);
  await each(
    writes.filter((step) => !areaOf(step)),
    counted(write),
  );
  for (const area of new Set(writes.flatMap((step) => areaOf(step) ?? []))) {
    const steps = writes.filter((step) => areaOf(step) === area);
    if (steps.length > FEW && namesOf(area)[0] === 'Cartridges') {
      await attempt(steps, () => uploadAll(parts, area, steps));
      onDone(steps.length);
    } else {
      await each(
        steps.filter(({ to }) => to === FOLDER),
        counted(write),
        IN_ORDER,
      );
      await each(
        steps.filter(({ to }) => to !== FOLDER),
        counted(write),
      );
    }
  }

  const isCodeWhole = failed.size === 0;
  const restore = (step: Step): Promise<void> =>
    isActivation(step) && !isCodeWhole
      ? Promise.reject(new Lasting('not all files are back'))
      : restoreDocument(parts, step);
  await each(
    plan.steps.filter(({ item }) => item.document),
    counted(restore),
    IN_ORDER,
  );

  // Removals come last, as a code version cannot go while it is active. A folder takes its content with it.
  const live = [...failed].some(isActivation) ? removalOfActive(plan.active, files) : new Set<Step>();
  for (const step of live) leave(plan, step, 'belongs to the code version that is still active');
  const removals = files.filter((step) => step.to === null && !live.has(step));
  const going = new Set([...removals, ...inTheWay].map(({ key }) => key));
  const topmost = removals.filter(({ key }) => !foldersAbove(key).some((folder) => going.has(folder)));
  await each(topmost, counted(remove));
  const stayed = new Set([...failed].map(({ key }) => key));
  for (const step of removals)
    if (foldersAbove(step.key).some((folder) => stayed.has(folder)))
      leave(plan, step, 'stays with its folder');
  onDone(removals.length - topmost.length);
}
