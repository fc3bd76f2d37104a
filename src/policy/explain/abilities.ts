// What one policy lets a sandbox do that another does not, service by service and in B2C's terms.
import { formatAddress } from '../../base/address.js';
import { memoize } from '../../base/memoize.js';
import { EFFECTS, type Effect } from '../../catalog/effects.js';
import { METHODS } from '../../catalog/operation.js';
import { PATHS, examplesOf } from '../glob/examples.js';
import { type PolicyDocument, endpointsOf, portsOf } from '../openshell/document.js';
import { Evaluator, type ProgramRequest } from '../openshell/evaluate.js';
import { describeRequest, strictestPolicy } from './describe.js';

const USUAL_WORDS: Record<Effect, string> = {
  read: 'read',
  write: 'write',
  cleanup: 'remove temporary files',
  operation: 'POST to paths such as reset and stop',
  delete: 'delete',
  credential: 'issue lasting secrets',
  hidden: 'hide the real method',
  unknown: 'send unknown requests',
  foreign: 'write to other tenants',
};

/** Where a service has more telling words. */
const WORDS: Record<string, Partial<Record<Effect, string>>> = {
  WebDAV: { write: 'upload files and deploy code', delete: 'delete, move and copy files' },
  OCAPI: { write: 'change data, run jobs and activate code', delete: 'delete data and code versions' },
  Debugger: { write: 'set breakpoints and run expressions', cleanup: 'end a session' },
  'SCAPI and SLAS': { write: 'change data and run jobs', delete: 'delete data' },
  'Account Manager': { write: 'change users and API clients' },
  'On-demand sandboxes': {
    write: 'create and configure sandboxes',
    operation: 'start, stop and reset sandboxes',
    delete: 'delete sandboxes',
  },
  'Managed Runtime': { write: 'deploy bundles and change settings' },
  Analytics: { write: 'run queries' },
};

/** The effects of the requests that only the wider policy allows, and of those that both do. */
type Abilities = Record<'gained' | 'shared', Set<Effect>>;

function inWords(service: string, { gained, shared }: Abilities): string[] {
  const own = WORDS[service] ?? {};
  // Most services have no operations of their own: such a path is one more write to them.
  const isImplied = (effect: Effect): boolean =>
    effect === 'operation' && !own.operation && gained.has('write');
  return (Object.keys(EFFECTS) as Effect[])
    .filter((effect) => gained.has(effect) && !isImplied(effect))
    .map((effect) => (own[effect] ?? USUAL_WORDS[effect]) + (shared.has(effect) ? ' (in part)' : ''));
}

const examplePath = memoize((glob: string): string | undefined => {
  const [first] = examplesOf(glob, [], PATHS, { left: Infinity });
  return first;
});

/** One request for each operation of the catalogue, on each host that a policy lists under a service's key. */
function typicalRequests(document: PolicyDocument): ProgramRequest[] {
  const { services } = strictestPolicy();
  const hosts = new Map(
    endpointsOf(document).map(({ key, endpoint }) => [
      endpoint.host ?? '',
      { key, ports: portsOf(endpoint) },
    ]),
  );
  return [...hosts].flatMap(([host, { key, ports }]) => {
    const addresses = services.flatMap((service) => (service.key === key ? service.addresses : []));
    const here = services.filter((service) =>
      service.addresses.some((address) => addresses.some((other) => other.host === address.host)),
    );
    return here
      .flatMap(({ operations }) => operations.filter(({ query }) => !query))
      .flatMap(({ methods, paths }) => {
        const path = examplePath(paths[0] ?? '');
        return path ? methods.map((method) => ({ host, port: ports[0] ?? 443, method, path })) : [];
      });
  });
}

/** By service or host, what `wider` allows and `other` does not. `examples` are requests of that kind. */
export function gainedAbilities(
  other: PolicyDocument,
  wider: PolicyDocument,
  examples: readonly ProgramRequest[],
): Map<string, string[]> {
  const [open, closed] = [new Evaluator(wider), new Evaluator(other)];
  const variants = examples.flatMap((request) => METHODS.map((method) => ({ ...request, method })));
  const services = new Map<string, Abilities>();
  for (const request of [...typicalRequests(wider), ...examples, ...variants]) {
    if (!open.evaluate(request).allowed) continue;
    const { service = formatAddress(request), effect } = describeRequest(request);
    const abilities = services.get(service) ?? { gained: new Set(), shared: new Set() };
    abilities[closed.evaluate(request).allowed ? 'shared' : 'gained'].add(effect);
    services.set(service, abilities);
  }
  const changed = [...services].filter(([, { gained }]) => gained.size > 0);
  return new Map(changed.map(([service, abilities]) => [service, inWords(service, abilities)]));
}
