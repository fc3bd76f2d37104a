// Which of a server's tools the client gets to see, and what the server says about them.
import { actionMatcher } from '../../audit/glob.js';
import type { Pipeline } from '../../guard/pipeline.js';
import { type JsonObject, isObject } from '../../base/json.js';
import type { Guard } from '../request/guard-file.js';

export class ToolList {
  /** Each listed tool, and whether the server calls it read-only. */
  readonly #hints = new Map<string, boolean>();
  #reviewed = false;

  constructor(
    readonly guard: Guard,
    readonly pipeline: Pipeline,
    readonly warn: (message: string) => void,
  ) {}

  isReadOnly(name: string): boolean {
    return this.guard.tool(name).readOnly ?? (this.guard.trustHints && this.#hints.get(name) === true);
  }

  /** Whether the verdict on this tool hangs on a hint that we do not have. */
  lacksHint(name: string): boolean {
    const { trustHints, rules } = this.guard;
    if (!trustHints || !rules.readOnly || this.#hints.has(name)) return false;
    return this.guard.tool(name).readOnly === undefined && this.pipeline.refusal(name, true) === undefined;
  }

  forget(): void {
    this.#hints.clear();
  }

  /** Takes in one page of `tools/list`. Gives the response without the denied tools, if it has any. */
  filter(response: JsonObject): JsonObject | undefined {
    const { result } = response;
    if (!isObject(result) || !Array.isArray(result.tools)) return undefined;
    const tools = result.tools.filter((tool: unknown) => {
      if (!isObject(tool) || typeof tool.name !== 'string') return false;
      this.#hints.set(tool.name, isObject(tool.annotations) && tool.annotations.readOnlyHint === true);
      return this.pipeline.refusal(tool.name, this.isReadOnly(tool.name)) === undefined;
    });
    if (typeof result.nextCursor !== 'string') this.#review();
    return tools.length < result.tools.length ? { ...response, result: { ...result, tools } } : undefined;
  }

  /** A misspelt rule protects nothing. */
  #review(): void {
    if (this.#reviewed) return;
    this.#reviewed = true;
    const names = [...this.#hints.keys()];
    for (const pattern of new Set(this.guard.patterns)) {
      if (!names.some(actionMatcher(pattern))) this.warn(`The guard's "${pattern}" matches no tool.`);
    }
  }
}
