// The way in for whoever has a whole text or path to mask. Documents, which need parsers, are in `whole.ts`.
import { NO_TEAM_FIELDS, type TeamFields } from '../catalog/customer-data/names.js';
import { Fields } from './fields.js';
import type { Finding, Job, Masker } from './job.js';
import { Masks } from './masks.js';
import { Mentions } from './records/mentions.js';
import { toByteString } from './text/escapes.js';
import { findInText, findInUrl, fittedMask, inOrder } from './text/text.js';

/** `key` is the sandbox's own, from the state folder: the same key gives the same masks. */
export function createMasker(key: Buffer, team: TeamFields = NO_TEAM_FIELDS): Masker {
  return { masks: new Masks(key), fields: new Fields(team) };
}

/** The last resource in a path that says what a document is about, as `addresses` in `/customers/7/addresses/Home`. */
function resourceOf(path: string, { fields }: Masker): string {
  return (
    path
      .split('/')
      .slice(-3)
      .findLast((segment) => fields.of(segment).subject) ?? ''
  );
}

/** `path` is that of the request which an API answers with the document. */
export function newJob(masker: Masker, path = '', scope: Job['scope'] = 'all'): Job {
  return { masks: masker.masks, fields: masker.fields, scope, root: resourceOf(path, masker), count: 0 };
}

function overwritten(text: string, job: Job, find: (bytes: string, found: Finding[]) => void): string {
  const bytes = toByteString(text);
  const found: Finding[] = [];
  find(bytes, found);
  if (found.length === 0) return text;
  const masked = Buffer.from(bytes, 'latin1');
  for (const finding of inOrder(found)) {
    masked.write(fittedMask(finding, job), finding.start, 'latin1');
    job.count += 1;
  }
  return masked.toString();
}

/** Masks free text, such as an error's message. */
export function maskText(text: string, job: Job): string {
  return overwritten(text, job, (bytes, found) => findInText(bytes, job.fields, found));
}

/** Masks the email addresses, logins and keys of custom objects in a URL, a path, or a text that quotes one. */
export function maskUrl(text: string, job: Job): string {
  return overwritten(text, job, findInUrl);
}

/** The same for a text about these requests, which repeats parts of their paths in words: "deleted user pat". */
export function maskWords(text: string, requests: readonly { url: string }[], masker: Masker): string {
  const personal: Finding[] = [];
  for (const { url } of requests) findInUrl(toByteString(url), personal);
  return overwritten(text, newJob(masker), (bytes, found) => {
    findInUrl(bytes, found);
    new Mentions(personal.map(({ value }) => value)).find(bytes, found);
  });
}
