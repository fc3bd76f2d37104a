import { type Address, isLoopback, parseAddress } from '../../base/address.js';
import { unlessThrown } from '../../base/errors.js';
import type { RequestPattern } from '../own-host.js';

/** What an agent needs of its model's API, and no more. */
export interface ModelApi {
  url: string;
  /** The variable that tells the agent its URL. If the user has set it, its value replaces `url`. */
  urlVariable?: string;
  /** Set once the URL is the user's own. The agent is then told it, and no variable replaces it. */
  isFixed?: boolean;
  /** Set where `/v1` is added to a variable's value that lacks it. */
  isVersionOptional?: boolean;
  /** Below the URL. */
  requests: RequestPattern[];
}

export interface ModelEndpoint extends Address {
  requests: RequestPattern[];
  /** Whether the agent's secret goes there. */
  authenticated: boolean;
  /** Set for a server on this machine that has no TLS. */
  plainHttp?: boolean;
}

/** The model of one sandbox, which is open at every level. Stored records hold it. */
export interface ModelAccess {
  /** Holds the placeholder of the agent's key or token. */
  secretVariable: string;
  /** Where requests carry it. Records of release 0.1.0 lack this. */
  header?: { header: string; prefix?: string };
  endpoints: ModelEndpoint[];
  /** The URL, if a variable such as ANTHROPIC_BASE_URL gave it. */
  gatewayUrl?: string;
  /** What needs consent, as the project's file declares the agent. */
  asks?: string[];
}

/** The form is narrow, as the URL goes into settings files. A secret crosses no network without TLS. */
export function isModelUrl(url: string): boolean {
  const address =
    /^https?:\/\/[\w.:[\]-]+(\/[\w.~:@-]+)*\/?$/i.test(url) && unlessThrown(() => parseAddress(url, ''));
  return !!address && (/^https/i.test(url) || isLoopback(address.host));
}

export function endpointOf({ url, requests }: ModelApi): ModelEndpoint {
  const base = new URL(url).pathname.replace(/\/$/, '');
  return {
    ...parseAddress(url, 'The model'),
    authenticated: true,
    requests: requests.map(({ method, path }) => ({ method, path: base + path })),
    ...(/^http:/i.test(url) && { plainHttp: true }),
  };
}
