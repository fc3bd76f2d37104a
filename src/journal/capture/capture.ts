// What the kinds of write have in common: each is studied before it is sent, and again after it has succeeded.
import type { JsonObject } from '../../base/json.js';
import type { ReaderParts } from '../dav/reader.js';
import type { Facts, FileBody } from '../model.js';
import type { Contents } from '../store/contents.js';
import type { FileMemory } from './memory.js';

/** A request that changes something, as the sandbox sent it. */
export interface WriteRequest {
  service: string;
  /** What the server will do, which for a POST can be the method that it names. Unset where that is unclear. */
  method?: string;
  /** The method on the wire. */
  sentAs: string;
  url: URL;
  headers: { destination?: string; depth?: string };
  scopes?: string[];
  body(): Promise<FileBody>;
  /** Set while a body of known size has not been read. `watch` shows each part of it on its way to the server. */
  stream?: { size: number; watch: (see: (chunk: Buffer) => void) => void };
  /** Rejects if the body was asked for and could not be taken whole. */
  received(): Promise<unknown>;
}

export interface CaptureParts extends ReaderParts {
  memory: FileMemory;
  contents: Contents;
}

export interface Captured extends Partial<Facts> {
  /** Corrects the facts once the write has succeeded. */
  settle?: (reply: () => Promise<JsonObject>) => Promise<Partial<Facts>> | Partial<Facts>;
  /** Corrects them if it was sent, and nothing is known of how it went. */
  sent?: () => Partial<Facts>;
  /** Corrects them once the server has said that it failed midway. */
  salvage?: () => Promise<Partial<Facts>>;
}

export interface Capture {
  /** What is known without asking the server. */
  facts: Pick<Facts, 'what' | 'reason'> & { url: string; destination?: string };
  /** Writes take turns where one of these starts with one of the other's. */
  touches: string[];
  /** Reads what the write will replace. Unset where nothing can be done about it. */
  read?(parts: CaptureParts): Promise<Captured>;
}
