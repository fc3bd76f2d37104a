import { isObject } from '../base/json.js';
import { stringList } from './policy.js';

export type Params = Record<string, unknown>;

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}
type SchemaResult<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A zod schema, or any other that follows Standard Schema. */
export interface Schema<T = unknown> {
  readonly '~standard': { readonly validate: (value: unknown) => SchemaResult<T> | Promise<SchemaResult<T>> };
}

/** Gives what is wrong. It never quotes a value, which may be a secret. */
type Rule = (params: Params) => string | undefined;

export function describeIssues(issues: readonly Issue[]): string {
  const described = issues.slice(0, 5).map(({ message, path = [] }) => {
    const field = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return field ? `${field}: ${message}` : message;
  });
  return described.join('; ');
}

/** Counts code points, but no further than needed to compare with `limit`. */
function lengthOf(text: string, limit: number): number {
  return text.length > 2 * limit ? text.length : [...text].length;
}

/** Every string in a value at any depth, the keys of objects too. */
export function* stringsIn(value: unknown): Generator<string> {
  const found = new Set([value]);
  for (const item of found) {
    if (typeof item === 'string') yield item;
    if (typeof item !== 'object' || item === null) continue;
    const inner: unknown[] = Array.isArray(item) ? item : Object.entries(item).flat();
    for (const next of inner) found.add(next);
  }
}

/** A misspelt bound would check nothing. */
function checkBounds(method: string, bounds: object, [low, high]: [string, string]): void {
  const given: Partial<Record<string, number>> = { ...bounds };
  const isSound = ([key, value]: [string, unknown]): boolean =>
    (key === low || key === high) && (value === undefined || (typeof value === 'number' && !isNaN(value)));
  if (!Object.entries(given).every(isSound) || (given[low] ?? -Infinity) > (given[high] ?? Infinity)) {
    throw new TypeError(`${method} takes the numbers ${low} and ${high}, the first not above the second.`);
  }
}

function required(field: string, check: (value: unknown) => string | undefined): Rule {
  return (params) => {
    const value = Object.hasOwn(params, field) ? params[field] : undefined;
    const problem = value === undefined || value === null ? 'is required' : check(value);
    return problem && `${field} ${problem}`;
  };
}

/** Rules for an action's parameters. They add up, the first that fails is reported, and other fields pass. */
export class InputValidator implements Schema<Params> {
  readonly #rules: Rule[] = [];
  readonly #schema: Schema | undefined;

  /** With a schema, the rules apply to what the schema gives. */
  constructor(schema?: Schema) {
    this.#schema = schema;
  }

  /** Lengths are in characters, and the bounds are inclusive. */
  requireString(field: string, bounds: { minLength?: number; maxLength?: number } = {}): this {
    checkBounds('requireString', bounds, ['minLength', 'maxLength']);
    const { minLength = 0, maxLength = Infinity } = bounds;
    const rule = required(field, (value) => {
      if (typeof value !== 'string') return 'must be a string';
      if (lengthOf(value, minLength) < minLength) return `is shorter than the minimum length of ${minLength}`;
      const isLong = value.length > maxLength && lengthOf(value, maxLength) > maxLength;
      return isLong ? `is longer than the maximum length of ${maxLength}` : undefined;
    });
    this.#rules.push(rule);
    return this;
  }

  /** The bounds are inclusive. */
  requireNumber(field: string, bounds: { min?: number; max?: number } = {}): this {
    checkBounds('requireNumber', bounds, ['min', 'max']);
    const { min = -Infinity, max = Infinity } = bounds;
    const rule = required(field, (value) => {
      if (typeof value !== 'number' || !Number.isFinite(value)) return 'must be a number';
      if (value < min) return `must be at least ${min}`;
      return value > max ? `must be at most ${max}` : undefined;
    });
    this.#rules.push(rule);
    return this;
  }

  /** Looks at every string in the field, at any depth. Case matters, and the field may be absent. */
  forbidSubstrings(field: string, substrings: readonly string[]): this {
    const forbidden = stringList(substrings, 'forbidSubstrings');
    this.#rules.push((params) => {
      const value = params[field];
      if (value === undefined) return undefined;
      for (const text of typeof value === 'string' ? [value] : stringsIn(value)) {
        const found = forbidden.find((substring) => text.includes(substring));
        if (found !== undefined) return `${field} must not contain ${JSON.stringify(found)}`;
      }
      return undefined;
    });
    return this;
  }

  /** Checks parameters, given as JSON text or as an object. */
  validate(json: string | object): { ok: boolean; error?: string } {
    let params: unknown;
    try {
      params = typeof json === 'string' ? JSON.parse(json) : json;
    } catch {
      return { ok: false, error: 'the parameters are not valid JSON' };
    }
    const result = this['~standard'].validate(params);
    if (result instanceof Promise) throw new TypeError('validate cannot wait for an asynchronous schema.');
    return result.issues ? { ok: false, error: describeIssues(result.issues) } : { ok: true };
  }

  readonly '~standard': Schema<Params>['~standard'] = {
    validate: (value) => {
      const parsed = this.#schema?.['~standard'].validate(value) ?? { value };
      return parsed instanceof Promise ? parsed.then((late) => this.#apply(late)) : this.#apply(parsed);
    },
  };

  #apply(parsed: SchemaResult<unknown>): SchemaResult<Params> {
    if (parsed.issues) return parsed;
    const { value } = parsed;
    if (!isObject(value)) return { issues: [{ message: 'the parameters must be an object' }] };
    for (const rule of this.#rules) {
      const message = rule(value);
      if (message) return { issues: [{ message }] };
    }
    return { value };
  }
}
