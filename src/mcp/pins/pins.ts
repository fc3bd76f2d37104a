// A server's tools as they were at first use. A description is read by the model as an instruction,
// so one that changes later needs the user's agreement.
import { canonicalJson } from '../../base/canonical-json.js';
import { MIB } from '../../base/host/files.js';
import { readRecord, recordFiles, recordPath, writeRecord } from '../../base/host/records.js';
import { statePath } from '../../base/host/state.js';
import type { JsonObject } from '../../base/json.js';

const KIND = 'mcp-tools';
/** What a client shows to the model, or decides by. */
const PINNED_KEYS = ['name', 'title', 'description', 'inputSchema', 'outputSchema', 'annotations'];
/** A record must stay small enough to be read again. */
const MAX_RECORD_BYTES = 3 * MIB;

export type Tool = JsonObject & { name: string };

export interface Pins {
  version: 1;
  server: string;
  /** A name can occur more than once, as a server may describe a tool by its arguments. The newest is last. */
  agreed: Tool[];
  /** What the server has offered since, and the user has not agreed to. */
  pending: Tool[];
}

export interface StoredPins extends Pins {
  file: string;
}

export function pinsFile(identity: string): string {
  return recordPath(KIND, identity);
}

export function readPins(file: string): StoredPins | undefined {
  const pins = readRecord<Pins>(file, 1);
  return pins && { ...pins, file };
}

export function allPins(): StoredPins[] {
  return recordFiles(statePath(KIND)).flatMap((file) => readPins(file) ?? []);
}

function store({ file, ...pins }: StoredPins): void {
  if (Buffer.byteLength(JSON.stringify(pins, null, 2)) > MAX_RECORD_BYTES)
    throw new Error(`its tools are larger than the limit of ${MAX_RECORD_BYTES / MIB} MiB`);
  writeRecord(file, pins);
}

function pinnedPart(tool: Tool): Tool {
  return Object.fromEntries(PINNED_KEYS.filter((key) => key in tool).map((key) => [key, tool[key]])) as Tool;
}

function without(tools: readonly Tool[], others: readonly Tool[]): Tool[] {
  const known = new Set(others.map(canonicalJson));
  return tools.filter((tool) => !known.has(canonicalJson(tool)));
}

/** Agrees to these very definitions. Any that the server has offered meanwhile stay pending. */
export function agreeTo(file: string, server: string, tools: readonly Tool[]): StoredPins {
  const { agreed = [], pending = [] } = readPins(file) ?? {};
  const added = without(tools.map(pinnedPart), agreed);
  const pins: StoredPins = {
    file,
    version: 1,
    server,
    agreed: [...agreed, ...added],
    pending: without(pending, added),
  };
  store(pins);
  return pins;
}

/** The listed tools that the user has not agreed to. They are stored for the user's review. */
export function noteChanges(pins: StoredPins, listed: readonly Tool[]): Tool[] {
  const changed = without(listed.map(pinnedPart), pins.agreed);
  const names = new Set(listed.map(({ name }) => name));
  const pending = [...pins.pending.filter(({ name }) => !names.has(name)), ...changed];
  if (canonicalJson(pending) !== canonicalJson(pins.pending)) store({ ...pins, pending });
  return changed;
}
