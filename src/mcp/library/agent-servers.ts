// The shape that the OpenAI Agents SDK wants of an MCP server. It is declared here, so that nothing of that SDK
// is needed to load or to type-check this module.
/// <reference lib="esnext.disposable" preserve="true" />
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import manifest from '../../../package.json' with { type: 'json' };
import { SandboxedMCPStdio, type SandboxedMCPStdioOptions } from './transport.js';

type Json = Record<string, unknown>;

interface Tool {
  name: string;
  description?: string;
  inputSchema: { type: 'object'; properties: Json; required: string[]; additionalProperties: boolean };
}

interface ToolResult {
  content: { type: string; [key: string]: unknown }[];
  structuredContent?: Json;
  isError?: boolean;
}

const MAX_PAGES = 100;

class AgentServer {
  cacheToolsList = false;
  readonly name: string;
  readonly #transport: SandboxedMCPStdio;
  #client: Promise<Client> | undefined;
  #isClosed = false;

  constructor(transport: SandboxedMCPStdio) {
    this.#transport = transport;
    this.name = transport.manifest.name;
  }

  async connect(): Promise<void> {
    this.#isClosed = false;
    await this.#connected();
  }

  async close(): Promise<void> {
    const closing = this.#client;
    this.#isClosed = true;
    this.#client = undefined;
    await closing?.catch(() => undefined);
    await this.#transport.close();
  }

  async listTools(): Promise<Tool[]> {
    const client = await this.#connected();
    const tools: unknown[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await client.listTools({ cursor });
      tools.push(...page.tools);
      cursor = page.nextCursor;
      if (cursor === undefined) return tools as Tool[];
    }
    throw new Error(`${this.name} lists its tools on more than ${MAX_PAGES} pages.`);
  }

  async callTool(
    name: string,
    args: Json | null,
    meta?: Json | null,
    options?: { signal?: AbortSignal },
  ): Promise<ToolResult['content'] & Omit<ToolResult, 'content'>> {
    const params = { name, arguments: args ?? {}, _meta: meta ?? undefined };
    const result = await (await this.#connected()).callTool(params, undefined, options);
    const { content, structuredContent, isError } = result as ToolResult;
    return Object.assign(content, { structuredContent, isError });
  }

  /** Nothing is cached. */
  invalidateToolsCache(): Promise<void> {
    return Promise.resolve();
  }

  /** An agent's first use starts the server, if nothing has yet. */
  #connected(): Promise<Client> {
    if (this.#isClosed) return Promise.reject(new Error(`${this.name} was closed.`));
    return (this.#client ??= this.#open());
  }

  async #open(): Promise<Client> {
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const client = new Client({ name: manifest.name, version: manifest.version });
    await client.connect(this.#transport);
    return client;
  }
}

type Server = SandboxedMCPStdio | SandboxedMCPStdioOptions;

/** Confined servers as an array that goes straight into an `Agent`'s `mcpServers`. */
export class MCPServers extends Array<AgentServer> {
  /** `map` and the like give plain arrays. */
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  constructor(...servers: (Server | readonly Server[])[]) {
    super();
    for (const server of servers.flat()) {
      this.push(
        new AgentServer(server instanceof SandboxedMCPStdio ? server : new SandboxedMCPStdio(server)),
      );
    }
  }

  /** Starts them all at once. If one fails, the others are closed again. */
  async connect(): Promise<this> {
    const results = await Promise.allSettled(this.map((server) => server.connect()));
    const failure = results.find((result) => result.status === 'rejected');
    if (!failure) return this;
    await this.close();
    throw failure.reason;
  }

  async close(): Promise<void> {
    await Promise.all(this.map((server) => server.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
