// The journal joined straight to a stand-in instance, without a proxy or a network.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { onTestFinished, vi } from 'vitest';
import { Recorder } from '../../src/journal/capture/recorder.js';
import { changesOf } from '../../src/journal/changes.js';
import { diffsOf } from '../../src/journal/diff.js';
import { attemptsAt, leftoversOf } from '../../src/journal/select.js';
import { Contents } from '../../src/journal/store/contents.js';
import { journalFiles } from '../../src/journal/store/files.js';
import { readRuns } from '../../src/journal/store/runs.js';
import { undoChanges } from '../../src/journal/undo/undo.js';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';

const ORIGIN = 'https://instance.example.com';
export const SCAPI = '/product/products/v1/organizations/f_ecom_abcd_001';
const newId = () => randomBytes(4).toString('hex');

export const dav = (method, path, body, headers) => ({ method, url: `${WEBDAV}/${path}`, body, headers });
export const post = (method, path) => dav('POST', path, `method=${method}`);
export const transfer = (method, from, to) => dav(method, from, '', { destination: `${WEBDAV}/${to}` });
export const api = (method, path, json, base = OCAPI) => ({
  method,
  url: `${base}/${path}`,
  body: JSON.stringify(json),
});

function serviceOf(path) {
  if (path.startsWith(WEBDAV)) return 'WebDAV';
  if (path.startsWith('/api/')) return 'Managed Runtime';
  return path.includes('/dw/') ? 'OCAPI' : 'SCAPI and SLAS';
}

/** Gives the state folder of this test. */
export function useStateFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'b2c-test-'));
  vi.stubEnv('XDG_STATE_HOME', folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

/** A new journal for `instance`, in the state folder `folder`. */
export function journalOf(instance, folder = useStateFolder()) {
  const files = journalFiles(newId());
  const temporaryFile = () => join(folder, newId());
  const requests = [];
  const bytesOf = (body = '') => (body.file ? readFileSync(body.file) : Buffer.from(body));

  async function direct({ method, url, headers = {}, body }, read) {
    const { pathname, search } = new URL(url, ORIGIN);
    requests.push(`${method} ${pathname}`);
    const answer = await instance.answer({ method, url: pathname + search, headers, body: bytesOf(body) });
    if (!answer) throw new Error('the connection broke');
    const stream = Readable.from([Buffer.from(answer.body ?? '')], { objectMode: false });
    return read({ status: answer.status, body: stream, text: answer.body });
  }

  function start({ undo = 'on', undoes } = {}) {
    const run = {
      id: newId(),
      started_ms: performance.timeOrigin + performance.now(),
      person: 'dev',
      pid: process.pid,
      hosts: {},
      isMasked: false,
      undoes,
    };
    const recorder = new Recorder({ files, run, undo, webdavOrigin: ORIGIN, temporaryFile });
    async function remote(request, read) {
      if (['GET', 'PROPFIND'].includes(request.method)) return direct(request, read);
      const [url, body, file] = [new URL(request.url, ORIGIN), bytesOf(request.body), temporaryFile()];
      writeFileSync(file, body);
      const method = /^method=(\w+)$/.exec(body)?.[1] ?? request.method;
      const described = {
        service: serviceOf(url.pathname),
        method,
        sentAs: request.method,
        url,
        headers: request.headers ?? {},
      };
      const end = await recorder.begin(
        { ...described, body: async () => ({ file, size: body.length }), received: async () => {} },
        direct,
      );
      const answer = await direct(request, (each) => each).catch(async (error) => {
        await end?.('unanswered');
        throw error;
      });
      await end?.({ status: answer.status, reply: async () => JSON.parse(answer.text) });
      return read(answer);
    }
    return { id: run.id, recorder, remote, send: (request) => remote(request, ({ status }) => status) };
  }

  /** Sends the requests one after the other, in a new run. Gives its changes. */
  async function run(writes, options) {
    const { id, send, recorder } = start(options);
    for (const write of writes) await send(write);
    await recorder.close();
    return changes().filter((change) => change.run === id);
  }

  const changes = () => changesOf(readRuns(files));

  /** Gives the undo's own run, and the reasons for what it left. */
  async function undo(wanted, { force = false, approve = async () => 'agreed' } = {}) {
    const all = changes();
    const chosen = all.filter(({ id, undone }) => !undone && wanted.some((change) => change.id === id));
    const attempts = attemptsAt(chosen, readRuns(files));
    chosen.push(...leftoversOf(attempts, all));
    const undoes = chosen.map(({ id }) => id);
    const { id, recorder, remote } = start({ undoes });
    const writer = await recorder.open();
    const progress = (_doing, _total, work) => work(() => {});
    try {
      const left = await undoChanges(chosen, {
        remote,
        instance: ORIGIN,
        attempts,
        contents: writer.contents,
        force,
        refusalOf: () => undefined,
        approve,
        progress,
      });
      writer.add({ undone: undoes.filter((each) => !left.has(each)) });
      return { left: [...left.values()].flat(), changes: changes().filter((change) => change.run === id) };
    } finally {
      await recorder.close();
    }
  }

  async function diff(change, options) {
    const lines = [];
    for await (const each of diffsOf(change.writes, {
      contents: new Contents(files),
      secrets: [],
      ...options,
    }))
      lines.push(each.name, ...each.lines);
    return lines;
  }

  return {
    files,
    requests,
    start,
    run,
    changes,
    undo,
    diff,
    other: (request) => direct(request, ({ status }) => status),
  };
}
