// A gateway does not tell a sandbox's image or environment, and cannot change its labels.
// So the labels say whose the sandbox is, and what it was made from.
import { userName } from '../../base/host/user.js';
import type { Settings } from '../../config/types.js';
import { Failure } from '../../base/errors.js';
import { SAFETY_LEVELS } from '../../base/levels.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import { sha256 } from '../../base/host/records.js';
import { shellCommand } from '../../base/text.js';
import { type Sandbox, openshellCommand } from './client.js';
import type { Place } from './place.js';

export const LABEL = {
  tool: 'managed-by',
  user: 'b2c-user',
  instance: 'b2c-instance',
  image: 'b2c-image',
  env: 'b2c-env',
  confinement: 'b2c-confinement',
} as const;
const TOOL = 'b2c-openshell';

export type Labels = Record<string, string>;

const VALID = /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i;

function digest(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 32);
}

/** setup.sh works out the same value. */
function userLabel(name: string): string {
  return VALID.test(name) ? name : Buffer.from(name).toString('hex').slice(0, 63);
}

/** A configuration without a hostname is known by what else it has. */
export function instanceLabel({ hostname, webdavHostname, clientId, mrtProject }: Settings): string {
  const host = hostname ?? webdavHostname;
  return host && VALID.test(host) ? host : digest(host ?? [clientId, mrtProject]);
}

/** The labels that a sandbox must have before we touch it. */
export function ownerLabels(settings: Settings, user = userLabel(userName())): Labels {
  return { [LABEL.tool]: TOOL, [LABEL.user]: user, [LABEL.instance]: instanceLabel(settings) };
}

export function imageLabel(reference: string): string {
  return digest(reference);
}

export function environmentLabel(env: Record<string, string>): string {
  return digest(Object.entries(env).sort());
}

/** The level may differ: the proxy enforces it, and a login shell reads it from safety.json. */
export function hasEnvironment({ labels }: Sandbox, env: Record<string, string>): boolean {
  return SAFETY_LEVELS.some(
    (level) => labels?.[LABEL.env] === environmentLabel({ ...env, SFCC_SAFETY_LEVEL: level }),
  );
}

/** Digests of all that only a rebuild can change. */
export function buildLabels(image: string, env: Record<string, string>, policy: PolicyDocument): Labels {
  const { filesystem_policy: files, landlock, process } = policy;
  return {
    [LABEL.image]: imageLabel(image),
    [LABEL.env]: environmentLabel(env),
    [LABEL.confinement]: digest([
      [files?.include_workdir, files?.read_only?.toSorted(), files?.read_write?.toSorted()],
      [landlock?.compatibility, process?.run_as_user, process?.run_as_group],
    ]),
  };
}

/** Refuses a sandbox of another tool, user or instance: they may well have chosen the same name. */
export function requireOwner({ name, labels = {} }: Sandbox, owner: Labels, place: Place = {}): void {
  const key = Object.keys(owner).find((label) => labels[label] !== owner[label]);
  if (key === undefined) return;
  const whose =
    key === LABEL.tool
      ? `was not made by ${TOOL}`
      : `belongs to the ${key === LABEL.user ? 'user' : 'instance'} ${labels[key] ?? '(none)'}, not to ${owner[key]}`;
  const removal =
    key === LABEL.instance
      ? `b2c agent remove ${name} (in its project)`
      : shellCommand(openshellCommand(place, 'sandbox', 'delete', name));
  throw new Failure(
    `The sandbox ${name} on this gateway ${whose}. It was not touched.`,
    `Choose another name with --name. If that sandbox is yours and can go, run: ${removal}`,
  );
}
