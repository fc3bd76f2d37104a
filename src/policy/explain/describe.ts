// What a logged request was, told from its host and path alone, with no configuration at hand.
import { ACCOUNT_MANAGER_HOST } from '../../catalog/b2c/account-manager.js';
import { INSTANCE_HOST } from '../../catalog/b2c/instance.js';
import { MRT_HOST, MRT_LOGS_HOST } from '../../catalog/b2c/mrt.js';
import { SANDBOXES_HOST } from '../../catalog/b2c/sandboxes.js';
import { SCAPI_HOST } from '../../catalog/b2c/scapi.js';
import { CREDENTIALS } from '../../catalog/entries.js';
import type { Host } from '../../catalog/entry.js';
import { addressesOf, isB2cDomain } from '../../catalog/hosts.js';
import type { Effect } from '../../catalog/effects.js';
import { buildPolicy } from '../access.js';
import { decide } from '../decide.js';
import type { AccessPolicy, Decision, Remedy, Request } from '../model.js';
import { openHost } from '../host-remedy.js';
import { changeRule } from '../remedy.js';

const INSTANCE = { host: 'instance.invalid', port: 443 };
const EXTRA = { host: 'extra.invalid', port: 443 };
const SETTINGS = { hostname: INSTANCE.host, shortCode: 'any', tenantId: '*' };
/** By a request's host and path: where to judge it, as the configuration may have moved a service to another host. */
const STAND_INS: [RegExp, Host][] = [
  [/^[^/]+\.api\.commercecloud\.salesforce\.com\//, SCAPI_HOST],
  [/^admin\.[^/]*dx\.commercecloud\.salesforce\.com\//, SANDBOXES_HOST],
  [/^logs[^/]*\.mobify\.com\//, MRT_LOGS_HOST],
  [/^[^/]+\.mobify\.com\//, MRT_HOST],
  [/^[^/]+\/(dwsso|dw\/(oauth2|rest))\//, ACCOUNT_MANAGER_HOST],
  [/^[^/]+\/(on\/demandware\.|(s\/[^/]+\/)?dw\/(data|shop|meta|batch|debugger)\b)/, INSTANCE_HOST],
];

let built: AccessPolicy | undefined;

/** Every service at READ_ONLY, on made-up hosts. */
export function strictestPolicy(): AccessPolicy {
  return (built ??= buildPolicy({
    settings: SETTINGS,
    logins: CREDENTIALS.map(({ login }) => login),
    level: 'READ_ONLY',
    confirm: false,
    rules: [],
    extraHosts: [EXTRA],
  }));
}

/** The request as the strictest level sees it, on the stand-in of the host that it looks meant for. */
function judge(request: Request): { decision: Decision; isB2c: boolean } {
  const { host, path } = request;
  const standIn = STAND_INS.find(([pattern]) => pattern.test(host + path))?.[1];
  const address =
    strictestPolicy().addresses.find((known) => known.host === host) ??
    (standIn && addressesOf(standIn, SETTINGS)[0]) ??
    (isB2cDomain(host) ? INSTANCE : EXTRA);
  return {
    decision: decide(strictestPolicy(), { ...request, host: address.host, port: address.port }),
    isB2c: address !== EXTRA,
  };
}

/** The service is unset for a host that is no part of B2C Commerce. */
export function describeRequest(request: Request): { service?: string; effect: Effect } {
  const { decision, isB2c } = judge(request);
  return { service: isB2c ? decision.service : undefined, effect: decision.effect ?? 'unknown' };
}

/** What would admit a request that was denied, whatever denied it. */
export function remedyFor(request: Request): Remedy {
  const { decision, isB2c } = judge(request);
  if (isB2c) {
    const remedy =
      decision.verdict === 'allow'
        ? changeRule(undefined, { ...request, path: decision.path })
        : decision.remedy;
    return remedy ?? { text: `No rule can allow it: ${decision.reason}.` };
  }
  return openHost(request, 'READ_ONLY');
}
