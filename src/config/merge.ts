import { kebabCase } from '../base/text.js';
import { CREDENTIALS } from '../catalog/entries.js';
import { FIELDS, type Layer, SECRETS, namesOf, valueOf } from './fields.js';
import type { Settings } from './types.js';
import { unlessThrown } from '../base/errors.js';

/** The secrets that belong to a user or client, each with the field that names it. */
const PAIRS = [
  ...CREDENTIALS.flatMap(({ user, name }) => (user ? { id: user, secret: name } : [])),
  { id: 'slasClientId', secret: 'slasClientSecret' },
];

function without(layer: Layer, names: string[]): Layer {
  return Object.fromEntries(Object.entries(layer).filter(([name]) => !names.includes(name)));
}

/** Whether both layers set the field, to different values. */
export function disagree(one: Layer, other: Layer, name: string): boolean {
  return Boolean(one[name] && other[name]) && valueOf(one, name) !== valueOf(other, name);
}

/** A weaker file fills gaps, but gives nothing of a pair that a stronger one began. */
function fillGaps(stronger: Layer, weaker: Layer): Layer {
  const begun = PAIRS.filter(({ id, secret }) => stronger[id] ?? stronger[secret]);
  const taken = begun.flatMap(({ id, secret }) => [id, secret]);
  return { ...without(weaker, taken), ...stronger };
}

/** Lays flags and variables over the files, which come strongest first. */
export function merge(overrides: Layer, files: Layer[], warnings: string[]): Layer {
  const base = files.reduce(fillGaps, {});
  const foreign = PAIRS.filter(({ id }) => id !== 'username' && disagree(overrides, base, id));
  for (const { id, secret } of foreign) {
    if (!base[secret] || overrides[secret]) continue;
    warnings.push(`${base[secret].where} is not used, because ${overrides[id]?.where} names another client.`);
  }
  const stale = foreign.map(({ secret }) => secret);
  return { ...without(base, stale), ...overrides };
}

/** Secrets that will not work as they stand. */
export function secretWarnings(layer: Layer): string[] {
  const alone = PAIRS.filter(({ id, secret }) => layer[secret] && !layer[id]);
  const padded = namesOf(SECRETS).filter((name) => /^\s|\s$/.test(valueOf(layer, name) ?? ''));
  return [
    ...alone.map(
      ({ id, secret }) =>
        `${layer[secret]?.where} cannot be used alone. Add ${kebabCase(id)} to dw.json, or set ${FIELDS[id]?.variables[0]}.`,
    ),
    ...padded.map((name) => `${layer[name]?.where} starts or ends with a space, which counts as part of it.`),
  ];
}

const SANDBOX_HOST = /^([a-z0-9]{4})-(\d{3})\.(?:[a-z0-9.]+\.)?dx\.commercecloud\.salesforce\.com$/;
const SANDBOX_TENANT = /^[a-z0-9]{4}_\d{3}$/;

/** An on-demand sandbox's hostname and tenant id imply each other. */
export function withDerived(settings: Settings, warnings: string[]): Settings {
  const { hostname, tenantId } = settings;
  if (!hostname && tenantId && SANDBOX_TENANT.test(tenantId))
    return { ...settings, hostname: `${tenantId.replace('_', '-')}.dx.commercecloud.salesforce.com` };
  const implied = hostname?.match(SANDBOX_HOST)?.slice(1).join('_');
  if (!implied || implied === tenantId) return settings;
  if (!tenantId) return { ...settings, tenantId: implied };
  warnings.push(`The tenant id is ${tenantId}, but ${hostname} belongs to ${implied}. Check tenant-id.`);
  return settings;
}

/** What a flag or .env replaces in the entry still counts, so that neither takes an instance out of a limit's reach. */
export function namesOfInstance(settings: Settings, entry: Layer): string[] {
  const replaced = (name: 'webdavHostname' | 'tenantId'): string | undefined =>
    unlessThrown(() => valueOf(entry, name));
  const hosts = [settings.hostname, settings.webdavHostname, replaced('webdavHostname')];
  const implied = settings.hostname?.match(SANDBOX_HOST)?.slice(1).join('_');
  const tenants = [settings.tenantId, replaced('tenantId'), implied];
  return [
    ...hosts.flatMap((host) => (host ? [host, host.replace(/:\d+$/, '')] : [])),
    ...tenants.flatMap((id) => (id ? [id, id.replace('_', '-'), `f_ecom_${id}`] : [])),
  ];
}
