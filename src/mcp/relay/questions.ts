// Since 2026-07-28 a tool asks the user by ending with `input_required`, and the client repeats the call
// with the answer. The repeat is the same action, so it spends no budget.
import { canonicalJson } from '../../base/canonical-json.js';
import { sha256 } from '../../base/host/records.js';
import { type JsonObject, isObject } from '../../base/json.js';

const MAX_OPEN = 1000;

function keyOf({ name, arguments: args = {} }: JsonObject, requestState: unknown): string {
  return sha256(canonicalJson([name, args, requestState]));
}

export class OpenQuestions {
  readonly #keys: string[] = [];

  note(params: JsonObject, { result }: JsonObject): void {
    if (!isObject(result) || result.resultType !== 'input_required') return;
    if (this.#keys.push(keyOf(params, result.requestState)) > MAX_OPEN) this.#keys.shift();
  }

  /** Whether this call answers a question that the server asked about the very same call. Each counts once. */
  take(params: JsonObject): boolean {
    if (params.inputResponses === undefined && params.requestState === undefined) return false;
    const index = this.#keys.indexOf(keyOf(params, params.requestState));
    if (index >= 0) this.#keys.splice(index, 1);
    return index >= 0;
  }
}
