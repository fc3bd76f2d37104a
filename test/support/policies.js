import { buildPolicy } from '../../src/policy/access.js';
import { compilePolicy } from '../../src/policy/openshell/compile.js';
import { decide } from '../../src/policy/decide.js';
import { Evaluator } from '../../src/policy/openshell/evaluate.js';
import { requestFromUrl } from '../../src/policy/explain/requests.js';
import { DW_JSON } from './cli.js';

export const LEVELS = ['READ_ONLY', 'NO_UPDATE', 'NO_DELETE', 'NONE'];
export const INSTANCE = DW_JSON.hostname;
export const SCAPI = 'kv7kzm78.api.commercecloud.salesforce.com';
export const DATA = `${INSTANCE}/s/-/dw/data/v25_6`;
export const DAV = `${INSTANCE}/on/demandware.servlet/webdav/Sites`;
export const NODE = '/opt/b2c/bin/node';

/** A policy in both of its forms. `answers('GET host/path')` gives whether each lets the request through. */
export function sandboxPolicy(choices = {}) {
  const policy = buildPolicy({
    settings: { hostname: INSTANCE, shortCode: 'kv7kzm78', tenantId: 'abcd_001' },
    logins: ['oauth', 'webdav', 'mrt'],
    level: 'NONE',
    confirm: false,
    rules: [],
    extraHosts: [],
    ...choices,
  });
  const providers = {
    SFCC_CLIENT_SECRET: 'dev-client-secret',
    SFCC_PASSWORD: 'dev-webdav',
    MRT_API_KEY: 'dev-mrt',
  };
  const compiled = compilePolicy(policy, { providers, b2cBinaries: [NODE] });
  const evaluator = new Evaluator(compiled.document);
  const answers = (given) => {
    const request = typeof given === 'string' ? toRequest(given) : given;
    return {
      decided: decide(policy, request).verdict === 'allow',
      compiled: evaluator.evaluate({ ...request, binary: NODE }).allowed,
    };
  };
  return { ...compiled, policy, warnings: [...policy.warnings, ...compiled.warnings], answers };
}

export function toRequest(line) {
  const [method, ...url] = line.split(' ');
  return requestFromUrl(method, url.join(' '));
}

export const PASSES = { decided: true, compiled: true };
export const REFUSED = { decided: false, compiled: false };

/** A policy file with one rule and one enforcing endpoint, changed by `endpoint` and `rule`. */
export function smallPolicy(endpoint = {}, rule = {}, rest = {}) {
  const base = { host: 'api.example.com', port: 443, protocol: 'rest', enforcement: 'enforce' };
  const rules = endpoint.access ? undefined : [{ allow: { method: 'GET', path: '/**' } }];
  const api = { endpoints: [{ ...base, rules, ...endpoint }], binaries: [{ path: NODE }], ...rule };
  return JSON.parse(JSON.stringify({ version: 1, network_policies: { api }, ...rest }));
}
