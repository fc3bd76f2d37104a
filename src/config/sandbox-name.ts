import { createHash } from 'node:crypto';
import { UsageError } from '../base/errors.js';
import type { Instance } from './types.js';

/** OpenShell's rule. */
const VALID = /^(?=.{1,19}$)[a-z0-9]+(-[a-z0-9]+)*$/;
/** How a shortened name ends. No other name may, or it could be the short form of another instance's. */
const DIGEST = /-0[a-z0-9]{6}$/;
/** On these domains the first label alone tells instances apart. */
const INSTANCE_HOST = /^([^.]+)\.(dx\.commercecloud\.salesforce\.com|demandware\.net)$/;

function shortened(identity: string, readable = identity): string {
  const words = readable.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const stem = words.join('-').slice(0, 7).replace(/-$/, '');
  const number = createHash('sha256').update(identity).digest().readUIntBE(0, 6);
  const digest = number.toString(36).padStart(6, '0').slice(-6);
  return ['b2c', stem, `0${digest}`].filter(Boolean).join('-');
}

function nameFor(identity: string): string {
  const plain = `b2c-${identity}`;
  return VALID.test(plain) && !DIGEST.test(plain) ? plain : shortened(identity);
}

export function isSandboxName(name: string): boolean {
  return VALID.test(name);
}

export function parseSandboxName(flag: string): string {
  if (VALID.test(flag)) return flag;
  throw new UsageError(
    `--name: "${flag}" is not a valid sandbox name.`,
    'Use at most 19 characters: lower-case letters and digits, with single hyphens between them.',
  );
}

/** `--name`, else `b2c-<instance>`. What OpenShell would refuse is shortened, with a digest that keeps instances apart. */
export function sandboxName({ name, settings }: Pick<Instance, 'name' | 'settings'>, flag?: string): string {
  if (flag !== undefined) return parseSandboxName(flag);
  const { hostname, mrtProject } = settings;
  if (name !== undefined || !hostname) return nameFor(name ?? mrtProject ?? 'default');
  const label = INSTANCE_HOST.exec(hostname)?.[1];
  return label ? nameFor(label) : shortened(hostname, hostname.split(/[.:]/)[0]);
}
