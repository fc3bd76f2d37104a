// What `mask` and `block` mean for a policy: refusals that come before all rules, and which answers need masking.
import { type Address, isAmong } from '../base/address.js';
import { memoize } from '../base/memoize.js';
import { HOLDINGS, SOURCES, type Source } from '../catalog/customer-data/sources.js';
import { METHODS } from '../catalog/operation.js';
import type { Service } from '../catalog/services.js';
import { GlobSet } from './glob/glob-set.js';
import type { AccessPolicy, Clause, Decision, PolicyInput } from './model.js';

const sourcesOf = (services: readonly Service[]): Source[] =>
  services.flatMap(({ name }) => SOURCES[name] ?? []);

/** The refusals of a host that these services share. */
export function customerDataClauses(services: readonly Service[], { customerData }: PolicyInput): Clause[] {
  if (!customerData) return [];
  return sourcesOf(services)
    .filter(({ holds }) => HOLDINGS[holds][customerData.mode] === 'refused')
    .map(({ methods = METHODS, paths, about }) => ({
      verdict: 'deny',
      origin: 'customerData',
      rule: `customer data ${customerData.mode}`,
      methods,
      paths,
      about,
    }));
}

/** The refusal of a request, with the mode that would let it pass. Nothing loosens a limit, so then no flag is advised. */
export function withAdvice(
  { customerData }: PolicyInput,
  reason: string,
  looser: 'mask' | 'allow',
): Pick<Decision, 'rule' | 'reason' | 'remedy'> {
  const { mode, limit, isForWantOfProxy } = customerData ?? {};
  if (limit && (looser === 'allow' || limit.value === 'block'))
    return {
      rule: `limit in ${limit.source}`,
      reason: `${reason}, under the limit in ${limit.source}`,
      remedy: { text: 'No flag or rule loosens a limit. Tell the user what was refused.' },
    };
  const flag =
    isForWantOfProxy && looser === 'mask' ? '--broker, which masks it' : `--customer-data ${looser}`;
  const remedy = { text: `No rule opens it. The user can start the sandbox with ${flag}.` };
  return { rule: `customer data ${mode}`, reason, remedy };
}

export function customerDataDenial(
  input: PolicyInput,
  { about, paths }: Clause,
): ReturnType<typeof withAdvice> {
  const source = Object.values(SOURCES)
    .flat()
    .find((each) => each.paths === paths);
  const why = input.customerData?.mode === 'mask' ? 'cannot be masked' : 'is blocked';
  const looser = source && HOLDINGS[source.holds].mask === 'masked' ? 'mask' : 'allow';
  return withAdvice(input, `it can return customer data (${about}), which ${why}`, looser);
}

const finderOf = memoize((service: string): ((path: string) => Source | undefined) => {
  const sources = SOURCES[service] ?? [];
  const owners = sources.flatMap((source) => source.paths.map(() => source));
  const globs = new GlobSet(sources.flatMap(({ paths }) => paths));
  return (path) => owners[Math.min(...globs.match(path))];
});

/** What customer data a canonical path can return on a host of these services, or of any. */
export function sourceAtPath(path: string, services = Object.keys(SOURCES)): Source | undefined {
  const found = services.flatMap((service) => finderOf(service)(path) ?? []);
  // Where services share a host, the one that only names staff must not speak for the others.
  return found.find(({ holds }) => holds !== 'staff') ?? found[0];
}

/** Gives, for a request with a canonical path, what customer data it can return. */
export function sourceFinder({
  services,
}: AccessPolicy): (request: Address & { path: string }) => Source | undefined {
  return (request) =>
    sourceAtPath(
      request.path,
      services.filter(({ addresses }) => isAmong(request, addresses)).map(({ name }) => name),
    );
}
