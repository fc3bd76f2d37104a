import { unlessThrown } from '../base/errors.js';
import { isObject } from '../base/json.js';
import type { Job } from './job.js';
import { maskText } from './masker.js';
import { toByteString } from './text/escapes.js';

/** Masks the claims of a JSON Web Token, in base64url. Clients read its times, scopes and ids, and those stay. */
export function maskClaims(encoded: string, job: Job): string {
  const claims = unlessThrown((): unknown => JSON.parse(Buffer.from(encoded, 'base64url').toString()));
  if (!isObject(claims)) return encoded;
  const { count } = job;
  const masked = JSON.stringify(claims, (name, value: unknown) => {
    if (typeof value !== 'string' || value === '') return value;
    const { kind = 'identifier' } = job.fields.of(name);
    if (['identifier', 'prose', 'secret'].includes(kind)) return maskText(value, job);
    job.count += 1;
    return job.masks.text(toByteString(value));
  });
  return job.count === count ? encoded : Buffer.from(masked).toString('base64url');
}
