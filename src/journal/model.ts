// What the journal knows. An instance is a set of resources, each in one state, and a write moves some of them.
import type { Readable } from 'node:stream';
import type { FormName } from '../catalog/undo/forms.js';
import type { Hosts } from './hosts.js';

/** The hash of a file's or a document's content, `FOLDER`, or `null` where nothing exists. */
export type State = string | null;
export const FOLDER = 'folder';

/** What one write does to one resource. */
export interface Item {
  /** Where its state is read. */
  url: string;
  before: State;
  /** Until the write has been answered, the state that it should lead to. */
  after: State;
  /** Set on what a JSON API holds. All else is a WebDAV file or folder. */
  document?: {
    form: FormName;
    name: string;
    /** The writing methods that it takes. */
    takes: readonly string[];
    /** Top-level fields that the server has shown to be passwords. */
    passwords?: string[];
  };
  /** On the folder of a code version that an API made or deleted: the version's address in that API. */
  api?: string;
}

/** What is learned about a write before it is sent, and corrected afterwards. */
export interface Facts {
  items: Item[];
  /** In words. A WebDAV write has none, as it is described together with its neighbours. */
  what?: string;
  /** Why it cannot be undone, or not all of it. */
  reason?: string;
  /** What it destroyed that no undo brings back, although the resource itself can be restored. */
  loses?: string;
  /** Set while only the answer can say what it makes. */
  isOpen?: boolean;
  /** For UNZIP: the cartridges that the archive names, as `VERSION/CARTRIDGE`. */
  cartridges?: string[];
}

export interface Write extends Facts {
  /** Counts from 1 in its run. */
  number: number;
  timestamp_ms: number;
  /** What the server does: `UNZIP` for a POST that asks for that. `SNAPSHOT` is our own ZIP of a folder. */
  method: string;
  url: string;
  destination?: string;
  /** The scopes of the token that it was made with. An undo asks for the same. */
  scopes?: string[];
  /** `unknown` if no answer came, or the server failed midway. */
  outcome: 'done' | 'none' | 'unknown';
  status?: number;
}

export interface RunHeader {
  id: string;
  started_ms: number;
  person: string;
  pid: number;
  /** Where the run's logins went. An undo sends them nowhere else. */
  hosts: Hosts;
  /** Whether its sandbox kept customer data from the agent. */
  isMasked: boolean;
  /** Set on an undo: the changes that it set out to take back. */
  undoes?: string[];
}

export interface Run extends RunHeader {
  writes: Write[];
  /** The changes that this undo took back whole. */
  undone: string[];
  isClosed: boolean;
}

/** What people see and undo: one write, or the few that a client makes for one purpose. */
export interface Change {
  id: string;
  run: string;
  timestamp_ms: number;
  what: string;
  undoable: boolean;
  undone: boolean;
  reason?: string;
  writes: Write[];
}

export interface FileBody {
  file: string;
  size: number;
}

export interface RemoteRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: Buffer | FileBody;
}

/** Sends a request to the instance, signed in, and gives what `read` makes of the answer. */
export type Remote = <T>(
  request: RemoteRequest,
  read: (answer: { status: number; body: Readable }) => T | Promise<T>,
) => Promise<T>;

/** The server gave an answer, but not the one that was needed. */
export class UnexpectedStatus extends Error {
  constructor(
    method: string,
    readonly status: number,
  ) {
    super(`the server answered ${method} with ${status}`);
  }
}

/** A failure that trying again would not mend, such as a limit's refusal. */
export class Lasting extends Error {}

/** An expired login, too many requests and a failing server may all pass. */
export function isLasting(error: unknown): error is Error {
  return (
    error instanceof Lasting ||
    (error instanceof UnexpectedStatus && isRefusal(error.status) && ![401, 408, 429].includes(error.status))
  );
}

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;
/** The server did nothing. After a status of 500 or more, it may have done a part. */
export const isRefusal = (status: number): boolean => status >= 400 && status < 500;

export function isContent(state: State): state is string {
  return state !== null && state !== FOLDER;
}

/** Tells resources apart. OCAPI's Data API has one resource under every version, with or without a site. */
export function keyOf({ url, document }: Pick<Item, 'url' | 'document'>): string {
  return document ? `${document.form} ${url.replace(/(\/s\/[^/]+)?\/dw\/data\/v[^/]+/, '')}` : url;
}
