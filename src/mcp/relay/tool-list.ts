// Which of a server's tools the client gets to see, and what the server says about them.
import { type JsonObject, isObject } from '../../base/json.js';
import type { Pipeline } from '../../guard/pipeline.js';
import type { Tool } from '../pins/pins.js';
import type { PinWatch } from '../pins/watch.js';
import type { Guard } from '../request/guard-file.js';
import { rulesUnfitForTools } from '../request/guard-review.js';
import type { Upstream } from './upstream.js';

const MAX_PAGES = 100;

const isTool = (tool: unknown): tool is Tool => isObject(tool) && typeof tool.name === 'string';

export class ToolList {
  readonly #listed = new Map<string, { tool: Tool; isWithheld: boolean }>();
  #isReviewed = false;
  #fetching: Promise<void> | undefined;

  constructor(
    readonly guard: Guard,
    readonly pipeline: Pipeline,
    readonly pins: PinWatch,
    readonly upstream: Upstream,
  ) {}

  isReadOnly(name: string): boolean {
    const hints = this.#listed.get(name)?.tool.annotations;
    const isHinted = this.guard.trustHints && isObject(hints) && hints.readOnlyHint === true;
    return this.guard.tool(name).readOnly ?? isHinted;
  }

  /** Why the pins refuse a call of this tool, if they do. */
  withheld(name: string): string | undefined {
    const listed = this.#listed.get(name);
    if (!this.pins.withholds || listed?.isWithheld === false) return undefined;
    if (!listed) return 'the server does not list it';
    return `it is new or has changed, and is withheld until the user has reviewed it with "${this.pins.reviewCommand}"`;
  }

  /** A client need not list the tools before it calls one. Gives a promise if the verdict must wait for the list. */
  prepareFor(name: string, call: JsonObject): Promise<void> | undefined {
    if (this.#lacksHint(name) || this.withheld(name)) return this.#fetch(call);
    if (!this.#isReviewed && this.guard.namesTools) void this.#fetch(call);
    return undefined;
  }

  forget(): void {
    this.#listed.clear();
  }

  /** Takes in one page of `tools/list`. Gives the response without the denied tools, if it has any. */
  filter(response: JsonObject): JsonObject | undefined {
    const { result } = response;
    if (!isObject(result) || !Array.isArray(result.tools)) return undefined;
    const isLastPage = typeof result.nextCursor !== 'string';
    const listed = result.tools.filter(isTool);
    const withheld = this.pins.check(listed, isLastPage);
    for (const tool of listed) this.#listed.set(tool.name, { tool, isWithheld: withheld.has(tool.name) });
    if (isLastPage) this.#review();
    const tools = listed.filter(({ name }) => !withheld.has(name) && !this.#refusal(name));
    return tools.length < result.tools.length ? { ...response, result: { ...result, tools } } : undefined;
  }

  #refusal(name: string): string | undefined {
    return this.pipeline.refusal(name, this.isReadOnly(name));
  }

  /** A tool whose hint we cannot get counts as mutating. */
  #lacksHint(name: string): boolean {
    const { trustHints, rules } = this.guard;
    if (!trustHints || !rules.readOnly || this.#listed.has(name)) return false;
    return this.guard.tool(name).readOnly === undefined && this.pipeline.refusal(name, true) === undefined;
  }

  #fetch(call: JsonObject): Promise<void> {
    return (this.#fetching ??= this.#fetchPages(call).finally(() => {
      this.#fetching = undefined;
      this.#isReviewed = true;
    }));
  }

  async #fetchPages(call: JsonObject): Promise<void> {
    let cursor: unknown;
    for (let page = 0; page < MAX_PAGES && (page === 0 || typeof cursor === 'string'); page++) {
      const response = await this.upstream.ask('tools/list', { cursor }, call);
      this.filter(response);
      cursor = isObject(response.result) ? response.result.nextCursor : undefined;
    }
  }

  #review(): void {
    if (this.#isReviewed) return;
    this.#isReviewed = true;
    const tools = [...this.#listed.values()].map(({ tool }) => ({ tool, refusal: this.#refusal(tool.name) }));
    for (const warning of rulesUnfitForTools(this.guard, tools)) this.upstream.warn(warning);
  }
}
