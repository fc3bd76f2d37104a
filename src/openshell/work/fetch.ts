// Asks a sandbox how its project differs from the upload. An agent can forge the answer, so nothing in it is trusted.
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import renderReporter from '../../../templates/report-work.cjs.hbs';
import { Failure, unlessThrown } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { isObject } from '../../base/json.js';
import type { OpenShell } from '../gateway/client.js';
import { packed } from '../upload/repository.js';
import { PROJECT_INSIDE } from '../wanted/wanted.js';
import { pathsIn } from './baseline.js';
import { DELETED, KINDS, LARGEST_FILE, type Version, isSame, readVersion } from './version.js';
import { withParents } from '../upload/ignored.js';

const LONGEST_ANSWER = 256 * MIB;
const LONGEST_PATH = 4096;
const NO_LIST = 'The sandbox gave an answer that is no list of changes. Nothing was changed.';

export interface Change {
  /** As the sandbox gave it. See `holdBack` before it touches a disk. */
  path: string;
  uploaded: Version;
  inside: Version;
}

/** templates/report-work.cjs.hbs works out the same value. */
function digestOf({ kind, bytes }: Version): string {
  return createHash('sha256').update(kind).update(bytes).digest('base64').slice(0, 16);
}

function parseLine(line: string): [string, Version] {
  const json = unlessThrown((): unknown => JSON.parse(line));
  const { path, kind: given, content } = isObject(json) ? json : ({} as Record<string, unknown>);
  const kind = KINDS.find((known) => known === given);
  if (typeof path !== 'string' || path.length > LONGEST_PATH || typeof content !== 'string' || !kind)
    throw new Failure(NO_LIST);
  return [path, kind === 'deleted' ? DELETED : { kind, bytes: Buffer.from(content, 'base64') }];
}

/** In the order of their paths. */
export async function fetchChanges(client: OpenShell, name: string, baseline: string): Promise<Change[]> {
  const digests = new Map(pathsIn(baseline).map((path) => [path, digestOf(readVersion(baseline, path))]));
  const reporter = renderReporter({ largestFile: LARGEST_FILE });
  const answer = await client.probe(name, ['node', '--eval', reporter, PROJECT_INSIDE], {
    input: packed(JSON.stringify([...digests])),
    timeoutSeconds: 600,
    maxOutput: LONGEST_ANSWER,
  });
  const versions = new Map(answer.split('\n').filter(Boolean).map(parseLine));
  const files = [...versions].flatMap(([path, { kind }]) =>
    kind === 'file' || kind === 'program' ? path : [],
  );
  const folders = withParents(files.map((path) => dirname(path)));
  if (files.some((path) => folders.has(path))) throw new Failure(NO_LIST);
  return [...versions]
    .map(([path, inside]) => ({
      path,
      inside,
      uploaded: digests.has(path) ? readVersion(baseline, path) : DELETED,
    }))
    .filter(({ uploaded, inside }) => !isSame(uploaded, inside))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
