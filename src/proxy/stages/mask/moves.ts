import type { Address } from '../../../base/address.js';
import { unlessThrown } from '../../../base/errors.js';
import type { Source } from '../../../catalog/customer-data/sources.js';
import { canonicalPath } from '../../../policy/canonical.js';
import { type Call, refusal } from '../../stage.js';

/** A copy or a move must leave a file where it is masked as well as before. A log is masked as one only in its place. */
export function requireMaskedDestination(
  { request, outgoing }: Call,
  source: Source,
  sourceOf: (request: Address & { path: string }) => Source | undefined,
): void {
  const methods = [request.method, ...(request.overrides ?? []), ...(request.query?.method ?? [])];
  if (!methods.some((method) => /^\s*(COPY|MOVE)\s*$/i.test(method))) return;
  const destination = String(outgoing.headers.destination ?? '');
  const isAbsolute = /^(\/|https?:\/\/)/i.test(destination) && !/\\|%5C|%2F|%25/i.test(destination);
  const canonical = canonicalPath(
    unlessThrown(() => new URL(destination, 'https://example.com').pathname) ?? '',
  );
  const target =
    isAbsolute && 'path' in canonical ? sourceOf({ ...request, path: canonical.path }) : undefined;
  if (source.holds === 'files' && target?.holds === 'files') return;
  throw refusal(
    'customer data mask',
    'it would put a file that can hold customer data where it is not masked',
    'Files can be copied and moved within Impex, Temp and Realmdata, and logs not at all. Download the file instead.',
  );
}
