import { messageOf } from '../../base/errors.js';
import { APIS } from '../../catalog/undo/b2c.js';
import { fill, findReversal } from '../../catalog/undo/reversal.js';
import type { Capture, WriteRequest } from './capture.js';
import { documentCapture } from './documents.js';
import { fileCapture } from './files.js';
import { decoded } from './subjects.js';

/** How a write is kept. It gives `undefined` for one that leaves nothing behind. */
export async function captureOf(request: WriteRequest, webdavOrigin: string): Promise<Capture | undefined> {
  const { service, method, url } = request;
  const irreversible = (
    reason: string,
    what = `sent ${method ?? request.sentAs} ${url.pathname} to ${service}`,
  ): Capture => ({
    facts: { url: url.origin + url.pathname, what, reason },
    touches: [],
  });
  if (method === undefined) return irreversible('it names another method, so what it does is not certain');
  try {
    if (service === 'WebDAV')
      return ['LOCK', 'UNLOCK'].includes(method) ? undefined : fileCapture(request, method);
    const found = findReversal(APIS, { service, method, path: url.pathname });
    if (!found) return irreversible('no read is known that returns what it replaces');
    const { reversal } = found;
    if ('traceless' in reversal) return undefined;
    if ('reason' in reversal)
      return irreversible(reversal.reason, reversal.did && fill(reversal.did, decoded(found.segments)));
    return await documentCapture(request, { ...found, reversal, method, url }, webdavOrigin);
  } catch (error) {
    return irreversible(messageOf(error));
  }
}
