// The judge has checked the names in the path against the scopes. This stage checks those that stand elsewhere.
import { hostAndPort } from '../../base/address.js';
import { withLock } from '../../base/host/lock.js';
import { sha256 } from '../../base/host/records.js';
import { statePath } from '../../base/host/state.js';
import type { AccessPolicy } from '../../policy/model.js';
import { outsideScope, scopeClausesFor } from '../../policy/limits/scopes.js';
import { spoolBody } from '../bodies.js';
import { checkField, checkSandbox } from '../scopes/names.js';
import { ZIP_NAME, checkDestination, checkEntries, checkStoredArchive, isUnzip } from '../scopes/webdav.js';
import { type Call, Refusal, type Reply, type Stage } from '../stage.js';

const PATIENCE_MS = 600_000;

/**
 * Whatever can change a zip on the server takes turns, across all of this user's runs, so that none is replaced
 * between its check and its unzipping. The turn lasts until the server has answered, even if the client leaves.
 */
function inTurn(call: Call, work: () => Promise<Reply>): Promise<Reply> {
  call.client = { ...call.client, onLeave() {} };
  return withLock(statePath('locks', `zips-${sha256(hostAndPort(call.request))}`), work, {
    patienceMs: PATIENCE_MS,
  });
}

export function scopesStage(policy: AccessPolicy): Stage {
  return {
    name: 'scopes',
    async handle(call, next, send) {
      const { request } = call;
      const inspections = scopeClausesFor(policy, request);
      const [first] = inspections;
      if (first && request.overrides?.length)
        throw new Refusal(outsideScope(first.scope, 'a method override hides what this request does'));
      for (const { scope, inspection } of inspections) {
        if (inspection?.read === 'field') await checkField(call, scope, inspection);
        if (inspection?.read === 'sandbox') await checkSandbox(call, scope, send);
      }

      // The paths that a request writes are held against all scopes at once, so one look at them is enough.
      if (first?.inspection?.read === 'destination') {
        checkDestination(policy, call, first.scope);
        return inTurn(call, next);
      }
      if (first?.inspection?.read === 'archive') {
        if (!(await isUnzip(call, first.scope))) return inTurn(call, next);
        return inTurn(
          call,
          async () => (await checkStoredArchive(policy, call, first.scope, send)) ?? next(),
        );
      }

      const isUpload = ['PUT', 'PATCH'].includes(request.method) && ZIP_NAME.test(request.path);
      const unzip =
        isUpload &&
        scopeClausesFor(policy, { ...request, method: 'POST' }).find(
          ({ inspection }) => inspection?.read === 'archive',
        );
      if (!unzip) return next();
      const archive = await spoolBody(call);
      // A zip beside the code versions is only there to be unzipped, so one that could not be is not even uploaded.
      if (scopeClausesFor(policy, { ...request, method: 'MKCOL' }).length > 0)
        await checkEntries(policy, call, unzip.scope, archive);
      return inTurn(call, next);
    },
  };
}
