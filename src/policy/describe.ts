// What a logged request was, told from its host and path alone, with no configuration at hand.
import { isB2cDomain } from '../b2c/hosts.js';
import type { Effect } from '../b2c/effects.js';
import { buildPolicy } from './access.js';
import { decide } from './decide.js';
import type { AccessPolicy, Decision, Remedy, Request } from './model.js';
import { allowHost, changeRule } from './remedy.js';

const INSTANCE = { host: 'instance.invalid', port: 443 };
const EXTRA = { host: 'extra.invalid', port: 443 };
const SCAPI = { host: 'any.api.commercecloud.salesforce.com', port: 443 };
const INSTANCE_PATH = /^\/(on\/demandware\.|(s\/[^/]+\/)?dw\/(data|shop|meta|batch|debugger)\b)/;

let strictest: AccessPolicy | undefined;

/** The request as the strictest level sees it, on the stand-in of the host that it looks meant for. */
function judge(request: Request): { decision: Decision; isB2c: boolean } {
  const policy = (strictest ??= buildPolicy({
    settings: { hostname: INSTANCE.host, shortCode: 'any', tenantId: '*' },
    logins: ['oauth', 'webdav', 'mrt'],
    level: 'READ_ONLY',
    confirm: false,
    rules: [],
    extraHosts: [EXTRA],
  }));
  const { host, path } = request;
  const address =
    policy.addresses.find((known) => known.host === host) ??
    (host.endsWith('.api.commercecloud.salesforce.com')
      ? SCAPI
      : INSTANCE_PATH.test(path) || isB2cDomain(host)
        ? INSTANCE
        : EXTRA);
  return {
    decision: decide(policy, { ...request, host: address.host, port: address.port }),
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
  const [host, level] = [allowHost(request), decision.remedy?.level];
  return level ? { ...host, level, text: `${host.text} It needs level ${level}.` } : host;
}
