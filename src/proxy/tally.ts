import { type Target, formatTarget } from '../audit/target.js';
import { count, truncate } from '../base/text.js';
import type { Decision } from '../policy/model.js';

const MAX_LISTED = 5;
const MAX_WIDTH = 200;

/** Counts a run's decisions for its closing summary. */
export class Tally {
  #allowed = 0;
  #denied = 0;
  #refusedDeletes = 0;
  #deniedByLimits = 0;
  readonly #listed = new Map<string, { times: number; why: string }>();

  /** `shown` takes out of a URL what the summary must not repeat. */
  constructor(private readonly shown = (text: string): string => text) {}

  get total(): number {
    return this.#allowed + this.#denied;
  }

  add(target: Target, decision: Decision): void {
    if (decision.verdict === 'allow') {
      this.#allowed += 1;
      return;
    }
    this.#denied += 1;
    if (decision.rule.startsWith('limit in ')) this.#deniedByLimits += 1;
    if (target.method === 'DELETE') this.#refusedDeletes += 1;
    const action = this.shown(formatTarget(target));
    const known = this.#listed.get(action);
    if (known) known.times += 1;
    else if (this.#listed.size < MAX_LISTED)
      this.#listed.set(action, { times: 1, why: this.shown(decision.reason) });
  }

  summary(sandbox: string, level: string): { heading: string; lines: string[] } {
    const lines = [...this.#listed].flatMap(([action, { times, why }]) => [
      `${truncate(action, MAX_WIDTH)}${times > 1 ? ` (${times} times)` : ''}`,
      `  ${truncate(why, MAX_WIDTH)}`,
    ]);
    const unlisted = [...this.#listed.values()].reduce((rest, { times }) => rest - times, this.#denied);
    if (unlisted > 0) lines.push(`and ${unlisted} more`);
    if (this.#refusedDeletes > 0)
      lines.push(
        `Refused ${count(this.#refusedDeletes, 'delete')}, which the client may not have reported. Nothing was removed by ${this.#refusedDeletes > 1 ? 'them' : 'it'}.`,
      );
    if (this.#denied > this.#deniedByLimits)
      lines.push(`To see what would allow them: b2c policy suggest --name ${sandbox}`);
    return {
      heading: `Sandbox ${sandbox} at ${level}: ${count(this.total, 'request')}, ${this.#allowed} allowed, ${this.#denied} denied.`,
      lines,
    };
  }
}
