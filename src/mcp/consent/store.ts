// The consents that a user has given. They are in the state folder, which no server can reach.
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { UsageError, unlessThrown } from '../../base/errors.js';
import { readRecord, recordFiles, recordPath, writeRecord } from '../../base/host/records.js';
import { statePath } from '../../base/host/state.js';
import { didYouMean } from '../../base/suggest.js';
import { isLeftToClient } from '../request/grants.js';
import type { Terms } from './terms.js';

const KIND = 'mcp-consents';

export interface Consent {
  version: 1;
  grantedAt: string;
  terms: Terms;
  /** The version that was first installed under this consent. */
  installed?: string;
}

export interface StoredConsent extends Consent {
  id: string;
  file: string;
}

const fileOf = (terms: Terms): string => recordPath(KIND, JSON.stringify(terms));

/** Whether a consent that leaves some folders to the client covers these terms. Each stands for one folder. */
function covers(given: Terms, wanted: Terms): boolean {
  const open = given.grants.filter(({ value }) => isLeftToClient(value)).map(({ flag }) => flag);
  if (open.length === 0 || JSON.stringify({ ...wanted, grants: given.grants }) !== JSON.stringify(given))
    return false;
  return wanted.grants.every(
    ({ flag, value }) =>
      given.grants.some((grant) => grant.flag === flag && grant.value === value) ||
      (open.includes(flag) && open.splice(open.indexOf(flag), 1).length > 0),
  );
}

export function findConsent(terms: Terms): Consent | undefined {
  const exact = readRecord<Consent>(fileOf(terms), 1);
  if (exact) return exact;
  const all = recordFiles(statePath(KIND)).flatMap(
    (file) => unlessThrown(() => readRecord<Consent>(file, 1)) ?? [],
  );
  return all.find((consent) => covers(consent.terms, terms));
}

export function storeConsent(consent: Consent): void {
  writeRecord(fileOf(consent.terms), consent);
}

/** Oldest first. */
export function listConsents(): StoredConsent[] {
  const consents = recordFiles(statePath(KIND)).flatMap((file) => {
    const consent = readRecord<Consent>(file, 1);
    return consent ? { ...consent, id: basename(file).slice(0, 8), file } : [];
  });
  return consents.sort((a, b) => a.grantedAt.localeCompare(b.grantedAt));
}

/** Revokes the consent with this id, or those of the server with this name, or all. Gives how many. */
export function revokeConsents(which?: string): number {
  const files = which === undefined ? recordFiles(statePath(KIND)) : matching(which);
  for (const file of files) rmSync(file, { force: true });
  return files.length;
}

function matching(which: string): string[] {
  const consents = listConsents();
  const wanted = which.trim().toLowerCase();
  const found = consents.filter(
    ({ id, terms }) => id === wanted || terms.manifest.name.toLowerCase() === wanted,
  );
  if (found.length > 0) return found.map(({ file }) => file);
  const names = [...new Set(consents.map(({ terms }) => terms.manifest.name))];
  throw new UsageError(
    `No consent has the server or id "${which}".`,
    names.length > 0 ? didYouMean(which, names) : 'No consent is stored.',
  );
}
