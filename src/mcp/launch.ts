// From a prepared request to a running server, with the relay in front of it.
import type { Readable, Writable } from 'node:stream';
import type { AuditEvent } from '../audit/entry.js';
import { openLog } from '../audit/log.js';
import { requestRecorder } from '../audit/requests.js';
import { MIN_SECRET_BYTES, redactAll, spellingsOf } from '../base/redaction.js';
import { pinsFile } from './pins/pins.js';
import { PinWatch } from './pins/watch.js';
import type { Prepared, Progress } from './prepare.js';
import { type Session, startSession } from './relay/session.js';
import { logNameOf, protectionsOf } from './request/request.js';
import { openHome } from './runtime/home.js';
import { NO_HIDING, hideSecretFilesIn } from './runtime/hiding.js';
import { KeepHidden } from './runtime/keep-hidden.js';
import { explainRefusal } from './runtime/refusals.js';

function valuesOf(variables: readonly string[], ui: Progress): Record<string, string> {
  const entries = [...new Set(variables)].flatMap((name) => {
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
  { request, guard, runtime, identity, installed }: Prepared,
  client: { input: Readable; output: Writable },
  ui: Progress,
): Promise<Session> {
  const { grants, manifest } = request;
  const { name } = manifest;
  const { pinTools, hideSecretFiles } = protectionsOf(request);
  const env = valuesOf(grants.variables, ui);
  const bound = valuesOf(
    grants.secrets.map(({ variable }) => variable),
    ui,
  );
  const values = Object.values({ ...env, ...bound }).filter((value) => value.length >= MIN_SECRET_BYTES);
  const spellings = values.flatMap(spellingsOf);
  const [log, home, hiding] = await Promise.all([
    openLog(logNameOf(name)),
    openHome(request, identity),
    hideSecretFiles ? hideSecretFilesIn(grants) : NO_HIDING,
  ]);
  const connections = requestRecorder(log, { source: 'mcp', actor: name, secrets: values });
  const secrets =
    grants.secrets.length > 0
      ? await (await import('./runtime/secret-proxy.js')).secretProxy(request, bound, { log, ui })
      : undefined;
  const keepHidden = new KeepHidden(hiding.hidden);
  const server = await runtime.start({
    installed,
    env,
    home,
    secrets,
    hiding,
    onConnection(address, allowed) {
      const decision = allowed
        ? ({ verdict: 'allow', reason: 'The host is granted.' } as const)
        : ({ verdict: 'deny', reason: 'The host is not granted.' } as const);
      connections.decided(address, decision).catch(() => server.kill('SIGKILL'));
    },
  });
  const own = [home.path, ...runtime.code, ...(installed ? [installed.folder] : [])];
  const session = startSession(server, client, {
    name,
    guard,
    pins: new PinWatch(name, pinsFile(identity), pinTools, ui),
    folders: grants.folders.map(({ path }) => path),
    explain: (failure, args) => explainRefusal(failure, args, { folders: grants.folders, own }),
    record: (event) => log.append(values.length > 0 ? withoutValues(event, spellings) : event),
    beforeCall: () => keepHidden.catchUp(),
    expectEntry: () => log.expectEntry(),
    warn: (message) => ui.warn(message),
  });
  keepHidden.watch(server, (path) =>
    session.giveUp(`${path} was replaced and cannot be hidden again, so ${name} was ended. Start it anew.`),
  );
  const closeAll = (): Promise<unknown> =>
    Promise.all([secrets?.close(), connections.close()]).finally(() => log.close());
  return { ...session, ended: session.ended.finally(closeAll) };
}
