// The shapes in which B2C's JSON APIs hold state: what of a read counts, and which requests write it back.
import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, isObject } from '../../base/json.js';

/** `null` where there is no such thing. */
type Value = JsonObject | null;

interface Restoring {
  /** The address of the read. */
  url: URL;
  current: Value;
  target: Value;
  /** The writing methods that the resource takes. */
  takes: readonly string[];
  /** Whether only PATCH has changed it, so that the fields which no read returns are still there. */
  wasPatched: boolean;
}

interface JsonRequest {
  method: string;
  /** Absolute, or relative to the address of the read. */
  url: string;
  json?: JsonObject;
}

interface Form {
  /** The state that the answer to a read shows. */
  stateOf(answer: JsonObject, url: URL): Value;
  /** Ways to write the target. Each is tried only if the one before left a difference. */
  restore(restoring: Restoring): JsonRequest[];
}

/** Fields that the server keeps by itself. They change with every write, or with the API's version. */
const BOOKKEEPING = new Set([
  ...['_v', '_resource_state', 'last_modified', 'creation_date'],
  ...['lastModified', 'creationDate', 'updated_at', 'updated_by'],
]);

function withoutBookkeeping(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBookkeeping);
  if (!isObject(value)) return value;
  const fields = Object.entries(value).filter(([name]) => !BOOKKEEPING.has(name));
  return Object.fromEntries(fields.map(([name, inner]) => [name, withoutBookkeeping(inner)]));
}

export function changedFields(before: JsonObject, after: JsonObject): string[] {
  const names = Object.keys({ ...before, ...after });
  return names.filter((name) => !isDeepStrictEqual(before[name], after[name]));
}

/** The fields that turn `current` into `target`. A server that merges nested objects needs `isDeep`. */
function patchTo(current: JsonObject, target: JsonObject, isDeep: boolean): JsonObject {
  const fields = changedFields(current, target).map((name): [string, unknown] => {
    const [from, to] = [current[name], target[name]];
    return [
      name,
      isDeep && isObject(from) && isObject(to) ? { ...to, ...patchTo(from, to, true) } : (to ?? null),
    ];
  });
  return Object.fromEntries(fields);
}

function restoreDocument({ url, current, target, takes, wasPatched }: Restoring): JsonRequest[] {
  const by = (method: string, json?: JsonObject): JsonRequest[] =>
    takes.includes(method) ? [{ method, url: url.href, json }] : [];
  if (!target) return by('DELETE');
  if (!current) return by('PUT', target);
  const patches = [false, true].flatMap((isDeep) => by('PATCH', patchTo(current, target, isDeep)));
  return wasPatched ? patches : [...by('PUT', target), ...patches];
}

const fieldOf = (value: unknown, name: string): unknown => (isObject(value) ? value[name] : undefined);
const listOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
const variableIn = (url: URL): string => decodeURIComponent(url.hash.slice(1));

export const FORMS = {
  document: { stateOf: (answer) => withoutBookkeeping(answer) as JsonObject, restore: restoreDocument },
  /** Whether a code version exists is the state of its folder, and which one is active is `activation`. */
  'code-version': {
    stateOf: ({ compatibility_mode, compatibilityMode }) => ({ compatibility_mode, compatibilityMode }),
    restore: restoreDocument,
  },
  activation: {
    stateOf(answer) {
      const id = listOf(answer.data).find((version) => version.active)?.id;
      return id === undefined ? null : { active: id };
    },
    restore: ({ url, target }) =>
      target
        ? [
            {
              method: 'PATCH',
              url: `${url.pathname}/${encodeURIComponent(String(target.active))}`,
              json: { active: true },
            },
          ]
        : [],
  },
  'cartridge-path': {
    stateOf: ({ cartridges = '' }) => ({ cartridges }),
    restore: ({ url, target }) =>
      target ? [{ method: 'PUT', url: `${url.pathname}/cartridges`, json: target }] : [],
  },
  deployment: {
    stateOf(answer) {
      const id = fieldOf(fieldOf(answer.current_deploy, 'bundle'), 'id');
      return id === undefined ? null : { bundle_id: id };
    },
    restore: ({ target }) => (target ? [{ method: 'POST', url: 'deploy/', json: target }] : []),
  },
  /** One variable of a Managed Runtime environment, named by the address's fragment. A read shows only its end. */
  variable: {
    stateOf(answer, url) {
      if (answer.next) throw new Error('the list of variables has several pages');
      const lists = Array.isArray(answer.results) ? listOf(answer.results) : [answer];
      return lists.map((list) => list[variableIn(url)]).find(isObject) ?? null;
    },
    restore: ({ url, target }) =>
      target ? [] : [{ method: 'PATCH', url: url.pathname, json: { [variableIn(url)]: { value: null } } }],
  },
} satisfies Record<string, Form>;

export type FormName = keyof typeof FORMS;
