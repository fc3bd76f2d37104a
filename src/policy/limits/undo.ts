// What `undo: required` comes to where only a request's method and path are known.
import { isAmong } from '../../base/address.js';
import { APIS } from '../../catalog/undo/b2c.js';
import { findReversal } from '../../catalog/undo/reversal.js';
import type { AccessPolicy, Decision, Request } from '../model.js';
import { limitsOn } from './ceilings.js';
import { limitDenial } from './verdict.js';

/** In a run the journal decides this, as it also sees whether the earlier state can be read. */
export function withinUndoLimit(decision: Decision, policy: AccessPolicy, request: Request): Decision {
  const [limit] = limitsOn(policy.input.ceilings, 'undo');
  const { verdict, effect, path, service = '' } = decision;
  if (!limit || verdict === 'deny' || effect === 'read' || service === 'WebDAV') return decision;
  const b2cHosts = policy.addresses.filter(({ kind }) => kind === 'b2c');
  if (!isAmong(request, b2cHosts)) return decision;

  const method = request.method.toUpperCase();
  const refuse = (why: string): Decision => ({
    ...decision,
    ...limitDenial(`this write could not be undone: ${why}`, limit.source),
  });
  const { reversal } = findReversal(APIS, { service, method, path }) ?? {};
  if (!reversal) return refuse('no read is known that returns what it replaces');
  if ('reason' in reversal) return refuse(reversal.reason);
  const loses = 'loses' in reversal && reversal.loses?.[method];
  return loses ? refuse(`an undo would not bring back ${loses}`) : decision;
}
