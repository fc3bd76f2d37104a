// Joins one run's journal to the proxy. It is loaded at the first write, so that a run that only reads pays nothing.
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../../../base/errors.js';
import { spellingsOf } from '../../../base/redaction.js';
import { truncate } from '../../../base/text.js';
import { WEBDAV } from '../../../catalog/b2c/instance.js';
import { NotUndoable, Recorder } from '../../../journal/capture/recorder.js';
import { describe } from '../../../journal/describe.js';
import { diffsOf } from '../../../journal/diff.js';
import { readJson } from '../../../journal/documents.js';
import { hostsOf } from '../../../journal/hosts.js';
import { type Remote, UnexpectedStatus } from '../../../journal/model.js';
import { type JournalFiles, journalFiles } from '../../../journal/store/files.js';
import { readRun } from '../../../journal/store/runs.js';
import { summaryOf } from '../../../journal/summary.js';
import { limitsOn } from '../../../policy/limits/ceilings.js';
import { streamOf, temporaryFile } from '../../bodies.js';
import { type Call, Refusal, type Reply, type Send, refusal } from '../../stage.js';
import { basicLogin, remoteOver } from './remote.js';
import { writeRequestOf } from './request.js';
import type { JournalOptions } from './stages.js';

const MAX_PREVIEW_LINES = 40;
const MAX_PREVIEW_WIDTH = 200;

/** The server's 401 to a write's login. It is asked for anew, as the journal's own reads are not fit for a sandbox. */
function loginFaultOf({ outgoing: { path, search } }: Call, send: Send): Promise<Refusal['loginFault']> {
  const headers = { 'user-agent': 'b2c-openshell journal' };
  return send({ method: 'GET', path, search, headers, purpose: 'journal' }, async (reply) => {
    if (reply.status === 401) return { headers: reply.headers, body: await buffer(streamOf(reply.body)) };
    streamOf(reply.body).destroy();
    return undefined;
  });
}

export class Journal {
  readonly recorder: Recorder;
  readonly #files: JournalFiles;
  /** The file and line of a limit that refuses what cannot be undone. */
  readonly #requiredBy: string | undefined;

  constructor(private readonly options: JournalOptions) {
    const { run: id, person, policy, undoing, choices } = options;
    // An undo takes back what could be undone, and so needs no such promise.
    this.#requiredBy = undoing ? undefined : limitsOn(policy.input.ceilings, 'undo')[0]?.source;
    const hosts = hostsOf(policy.input.settings);
    this.#files = journalFiles(options.log.name);
    this.recorder = new Recorder({
      files: this.#files,
      run: {
        id,
        person,
        started_ms: Date.now(),
        pid: process.pid,
        hosts,
        isMasked: (undoing ? undoing.shown : policy.input.customerData) !== undefined,
        undoes: undoing?.changes,
      },
      undo: this.#requiredBy ? 'required' : choices?.undo === false ? 'off' : 'on',
      webdavOrigin: hosts.WebDAV ?? '',
      temporaryFile: () => temporaryFile({ cleanUps: [] }),
    });
  }

  async keep(call: Call, next: () => Promise<Reply>, send: Send): Promise<Reply> {
    const request = await writeRequestOf(call);
    const end = await this.recorder.begin(request, this.#remote(call, send)).catch(async (error: unknown) => {
      throw await this.#refusalFor(error, call, send);
    });
    if (!end) return next();
    let reply: Reply;
    try {
      if (!call.client.isWaiting()) throw new Error('the client has left');
      request.startWatching();
      reply = await next();
    } catch (error) {
      await end(call.isSent ? 'unanswered' : 'unsent');
      throw error;
    }
    await end({
      status: reply.status,
      reply: async () => readJson(streamOf((reply.body = await buffer(streamOf(reply.body))))),
    });
    return reply;
  }

  /** What a write would change, for whoever is asked to confirm it. */
  async preview(call: Call, send: Send): Promise<string[]> {
    const request = await writeRequestOf(call);
    const { write, contents } = (await this.recorder.preview(request, this.#remote(call, send))) ?? {};
    await request.received();
    if (!write || !contents) return [];
    const lines = [`If you allow it: ${describe([write])}.`];
    if (write.reason) lines.push(`It may be impossible to undo: ${write.reason}.`);
    else if (write.loses) lines.push(`An undo would not bring back ${write.loses}.`);
    const secrets = Object.values(this.options.secrets.values).flatMap(spellingsOf);
    for await (const diff of diffsOf([write], { contents, secrets, mask: this.options.mask?.content })) {
      lines.push(`${diff.name}:`, ...diff.lines.map((line) => `  ${truncate(line, MAX_PREVIEW_WIDTH)}`));
      if (lines.length > MAX_PREVIEW_LINES) return [...lines.slice(0, MAX_PREVIEW_LINES), '(and more)'];
    }
    return lines;
  }

  /** Ends the run, and gives what there is to say about it. */
  async close(): Promise<[string, string[]] | undefined> {
    const run = (await this.recorder.close()) ? readRun(this.#files, this.options.run) : undefined;
    const { choices, mask } = this.options;
    return run && summaryOf(run, choices?.flags ?? [], mask?.words);
  }

  async #refusalFor(error: unknown, call: Call, send: Send): Promise<Refusal> {
    if (!(error instanceof NotUndoable))
      return refusal(
        'journal',
        `it could not be noted in the journal (${messageOf(error)})`,
        'Make room on the disk that holds the state folder.',
      );
    const isUnauthorized = error.cause instanceof UnexpectedStatus && error.cause.status === 401;
    const fault = isUnauthorized ? await loginFaultOf(call, send) : undefined;
    if (fault) return new Refusal({ rule: 'login', reason: 'the server answers its login with 401' }, fault);
    return refusal(
      `limit in ${this.#requiredBy}`,
      `the limit "undo: required" in ${this.#requiredBy} refuses what cannot be undone, and ${error.message}`,
      'No flag or rule loosens a limit. Leave this change to the user.',
    );
  }

  /** Reads with the write's own login. A code version's files are read with the WebDAV login, if there is one. */
  #remote({ outgoing, decision }: Call, send: Send): Remote {
    const { username } = this.options.policy.input.settings;
    const password = this.options.placeholders.SFCC_PASSWORD;
    const own = Object.entries(outgoing.headers).filter(([name]) =>
      ['authorization', 'cookie', 'x-dw-client-id'].includes(name),
    );
    return remoteOver(send, 'journal', ({ pathname }) =>
      decision.service !== 'WebDAV' && pathname.startsWith(WEBDAV) && username && password
        ? basicLogin(username, password)
        : (Object.fromEntries(own) as Record<string, string>),
    );
  }
}
