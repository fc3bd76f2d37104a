import { UsageError } from '../../base/errors.js';
import { type JsonObject, isObject } from '../../base/json.js';
import type { SafetyRule } from '../../base/levels.js';
import { didYouMean, nearest } from '../../base/suggest.js';
import { type Found, isOn, isSet, text } from '../values.js';

const ACTIONS = ['allow', 'block', 'confirm'] as const;
/** A command hides all the others, and a job the rest, which combine. */
const MATCHERS = ['command', 'job', 'path', 'method', 'api', 'operationId'] as const;
const METHODS = 'GET HEAD OPTIONS POST PUT PATCH DELETE PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK'.split(
  ' ',
);
const REMARKS = /^(\$schema|\$?comment|description|name|notes?|remarks?|reason|[_/#].*)$/;

/** How paths start on B2C hosts: the instance, Account Manager, sandboxes and MRT, documentation, then SCAPI's families. */
const PATH_ROOTS = `s dw on dwsso api docs b2c-developer-tooling
  cdn checkout configuration custom custom-object customer dx experience merchant observability operation
  pricing product search shopper site store storefront`.split(/\s+/);

/** A slip in a key would drop a restriction, so only remarks may be unknown. */
export function refuseUnknownKeys(object: JsonObject, known: readonly string[], prefix: string): void {
  const key = Object.keys(object).find((name) => !known.includes(name) && !REMARKS.test(name));
  if (key !== undefined) throw new UsageError(`${prefix}${key} is not a known key.`, didYouMean(key, known));
}

/** A word that is neither a method nor a pattern. */
function isUnknownMethod(method: string): boolean {
  return /^[^*?[{(!]+$/.test(method) && !METHODS.includes(method.toUpperCase());
}

export function readRule({ value, where }: Found): SafetyRule {
  if (!isObject(value))
    throw new UsageError(`${where} is not a rule.`, 'Write it as {"method": "DELETE", "action": "block"}.');
  refuseUnknownKeys(value, ['action', 'readOnlySearch', ...MATCHERS], `${where}.`);
  const read = (key: string): string => text({ value: value[key] ?? '', where: `${where}.${key}` });
  const action = ACTIONS.find((known) => known === read('action').toLowerCase());
  if (!action) {
    const fault = isSet(value.action) ? `.action: "${read('action')}" is not an action.` : ' has no action.';
    throw new UsageError(`${where}${fault}`, didYouMean(read('action'), ACTIONS));
  }
  const rule: SafetyRule = { action };
  for (const key of MATCHERS.filter((matcher) => value[matcher] !== undefined && value[matcher] !== null)) {
    if (Array.isArray(value[key]))
      throw new UsageError(`${where}.${key} is a list.`, 'Write several as one pattern, as in "{PUT,POST}".');
    rule[key] = read(key);
    if (rule[key] === '')
      throw new UsageError(`${where}.${key} is empty.`, 'Give a pattern, or remove the key.');
  }
  if (isSet(value.readOnlySearch))
    rule.readOnlySearch = isOn({ value: value.readOnlySearch, where: `${where}.readOnlySearch` });
  const methods = /^\{(.*)\}$/.exec(rule.method ?? '')?.[1]?.split(',') ?? [rule.method ?? ''];
  const slip = methods.find((method) => isUnknownMethod(method) && nearest(method, METHODS));
  if (slip) throw new UsageError(`${where}.method: "${slip}" is not a method.`, didYouMean(slip, METHODS));
  return rule;
}

function whyPathNeverMatches(path: string): string | undefined {
  if (path.includes('://')) return 'a pattern holds the path alone, without https:// and the host';
  if (/\?\w+=/.test(path)) return 'the query is no part of the path';
  if (path.includes(' ')) return 'paths are compared encoded, so write a space as %20';
  const [, slash, first = ''] = /^(\/?)([^/]*)/.exec(path) ?? [];
  if (/^\^|\$$/.test(path)) return 'a pattern is a glob, not a regular expression. Use * and **';
  if (!slash && first !== '**' && first.includes('*') && !/[{(!]/.test(first))
    return `a path starts with /, and * does not cross one. Try /**${path === '*' ? '' : `/${path.replace(/^\*\//, '')}`}`;
  const isLiteral = /^[\w.-]+$/.test(first);
  const isTenant = slash && path === `/${first}` && /^[a-z0-9]{4}_[a-z0-9]{3}$/i.test(first);
  if (!isLiteral || isTenant || (slash && PATH_ROOTS.includes(first.toLowerCase()))) return undefined;
  return `a pattern must cover the whole path, and no B2C path starts that way. Try /**/${path.replace(/^\//, '')}`;
}

function whyNeverMatches(rule: SafetyRule): string | undefined {
  const { command, job, path, method, api } = rule;
  if (command) return command.includes(' ') ? 'a command id has colons, as in sandbox:delete' : undefined;
  if (job) return job.includes('/') ? 'job is the id alone, not a path' : undefined;
  if (Object.keys(rule).length === 1) return 'it has no command, job, path or method';
  if (api && !/\*\*|^[^/]+\/[^/]+\/[^/]+$|[{(!]/.test(api))
    return 'an api is FAMILY/NAME/VERSION, as in product/products/v1 or product/**';
  if (method && isUnknownMethod(method))
    return `no request has the method "${method}". Write several as {PUT,POST}`;
  return path && whyPathNeverMatches(path);
}

/** What a valid rule does not do, although it seems to. */
export function ruleWarnings(rule: SafetyRule, where: string): string[] {
  const why = whyNeverMatches(rule);
  if (why) return [`${where} can never match: ${why}`];
  const [first, ...rest] = MATCHERS.filter((key) => rule[key]);
  if ((first !== 'command' && first !== 'job') || rest.length === 0) return [];
  return [`${where} goes by its ${first} alone, whatever the ${rest.join(' or ')}.`];
}
