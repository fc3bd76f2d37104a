// From a request to a running server: check, consent, install, start.
import type { Readable, Writable } from 'node:stream';
import type { AuditEvent } from '../audit/entry.js';
import { openLog } from '../audit/log.js';
import { requestRecorder } from '../audit/requests.js';
import { MIN_SECRET_BYTES, redactAll, spellingsOf } from '../base/redaction.js';
import type { Ui } from '../base/ui.js';
import { obtainConsent } from './consent/ask.js';
import { type Consent, findConsent, storeConsent } from './consent/store.js';
import { flagsOf, requireDeclared } from './request/grants.js';
import { type Guard, buildGuard, readGuard } from './request/guard-file.js';
import { type Installed, installOnce } from './install/cache.js';
import { origins } from './request/manifest.js';
import { type Session, startSession } from './relay/session.js';
import type { ServerRequest } from './request/request.js';
import { type Runtime, loadRuntime } from './runtime/runtime.js';
import { type Terms, describeTerms } from './consent/terms.js';

export type Progress = Pick<Ui, 'step' | 'warn' | 'show'>;

export interface Prepared {
  request: ServerRequest;
  guard: Guard;
  runtime: Runtime;
  installed?: Installed;
}

function termsOf(
  { manifest, grants, runtime, image }: ServerRequest,
  { code, withholdsDelete }: Runtime,
): Terms {
  const writeDeletes = grants.folders.some(({ level }) => level === 'write') && !withholdsDelete();
  const flags = flagsOf(grants).map(({ flag, value }) => ({ flag, value }));
  return { manifest, grants: flags, runtime, image, code, writeDeletes: writeDeletes || undefined };
}

/** Does all that comes before the start. None of the package's code runs before the user has consented. */
export async function prepare(request: ServerRequest, ui: Progress): Promise<Prepared> {
  const { manifest, grants } = request;
  for (const warning of origins.get(manifest)?.warnings ?? []) ui.warn(warning);
  requireDeclared(manifest, grants);
  const guard =
    typeof request.guard === 'string' ? readGuard(request.guard) : buildGuard(request.guard ?? {});
  const runtime = await loadRuntime(request);
  const terms = termsOf(request, runtime);

  async function ask(...news: string[]): Promise<Consent> {
    await obtainConsent(request, [...news, ...describeTerms(terms, grants, runtime.withholdsDelete())], ui);
    const given: Consent = { version: 1, grantedAt: new Date().toISOString(), terms };
    storeConsent(given);
    return given;
  }
  let consent = findConsent(terms) ?? (await ask());
  await runtime.provide?.(ui);
  const installed = manifest.command ? undefined : await installOnce(manifest, runtime, ui);
  if (installed && consent.installed !== installed.version) {
    if (consent.installed)
      consent = await ask(`Its version was ${consent.installed}, and is now ${installed.version}.`);
    storeConsent({ ...consent, installed: installed.version });
  }
  return { request, guard, runtime, installed };
}

/** `mcp-` and the server's name, as a word that is easy to type. */
function logNameOf(server: string): string {
  const words = server.toLowerCase().match(/[a-z\d_.]+/g) ?? ['server'];
  return `mcp-${words.join('-')}`;
}

function grantedEnvironment({ grants }: ServerRequest, ui: Progress): Record<string, string> {
  const entries = grants.variables.flatMap((name) => {
    const value = process.env[name];
    if (value === undefined) ui.warn(`${name} is granted but not set, so the server does not get it.`);
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(entries);
}

/** A granted variable is most often a secret, and a server may well quote it in an error. */
function withoutValues(event: AuditEvent, secrets: readonly string[]): AuditEvent {
  const { params_json, outcome_detail } = event;
  return {
    ...event,
    params_json: redactAll(params_json, secrets),
    outcome_detail: outcome_detail && redactAll(outcome_detail, secrets),
  };
}

/** Starts the server, and relays between it and the client on these streams. */
export async function serve(
  { request, guard, runtime, installed }: Prepared,
  client: { input: Readable; output: Writable },
  ui: Progress,
): Promise<Session> {
  const { name } = request.manifest;
  const env = grantedEnvironment(request, ui);
  const secrets = Object.values(env).filter((value) => value.length >= MIN_SECRET_BYTES);
  const spellings = secrets.flatMap(spellingsOf);
  const log = await openLog(logNameOf(name));
  const connections = requestRecorder(log, { source: 'mcp', actor: name, secrets });
  const server = await runtime.start({
    installed,
    env,
    onConnection(address, allowed) {
      const decision = allowed
        ? ({ verdict: 'allow', reason: 'The host is granted.' } as const)
        : ({ verdict: 'deny', reason: 'The host is not granted.' } as const);
      connections.decided(address, decision).catch(() => server.kill('SIGKILL'));
    },
  });
  const session = startSession(server, client, {
    name,
    guard,
    folders: request.grants.folders.map(({ path }) => path),
    record: (event) => log.append(withoutValues(event, spellings)),
    warn: (message) => ui.warn(message),
  });
  return { ...session, ended: session.ended.finally(() => connections.close().finally(() => log.close())) };
}
