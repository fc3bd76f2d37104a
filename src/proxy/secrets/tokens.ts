import { type Address, formatAddress, isAmong, sameAddress } from '../../base/address.js';
import type { Hosts } from '../../catalog/hosts.js';
import type { Outgoing } from '../upstream.js';
import type { Redactor } from './redactor.js';
import { type Sealer, secretPart } from './seal.js';

const TOKEN_KEYS = [
  'access_token',
  'refresh_token',
  'id_token',
  'idp_access_token',
  'idp_refresh_token',
  'token',
];
const OAUTH_GRANT =
  /^\/(dw|dwsso)\/oauth2\/(.+\/)?access_token\/?$|^\/shopper\/auth\/.+\/oauth2\/(.+\/)?token\/?$/i;
const LOG_GRANT = /^\/api\/projects\/[^/]+\/target\/[^/]+\/jwt\/?$/i;
/** A shorter cookie is a preference, not a session. */
const SESSION_COOKIE = /^([^=;]*=)([^;]{16,})/;

/** Seals the tokens and session cookies that servers issue, and opens them where they are due. */
export class Tokens {
  readonly #oauth: string;
  readonly #logs: string;
  readonly #oauthHosts: Address[];

  constructor(
    private readonly hosts: Hosts,
    private readonly sealer: Sealer,
    private readonly redactor: Redactor,
  ) {
    const { accountManager, instance, webdav, scapi, sandboxes, analytics, mrt } = hosts;
    this.#oauth = `oauth ${formatAddress(accountManager)}`;
    this.#logs = `logs ${formatAddress(mrt)}`;
    this.#oauthHosts = [accountManager, instance, webdav, scapi, sandboxes, ...analytics].flatMap(
      (host) => host ?? [],
    );
  }

  #takesOauth(address: Address): boolean {
    return isAmong(address, this.#oauthHosts);
  }

  #audienceOf({ address, secure, path }: Pick<Outgoing, 'address' | 'secure' | 'path'>): string | undefined {
    if (secure && OAUTH_GRANT.test(path) && this.#takesOauth(address)) return this.#oauth;
    return secure && LOG_GRANT.test(path) && sameAddress(address, this.hosts.mrt) ? this.#logs : undefined;
  }

  /** Whether the answer to this request holds tokens. */
  isGrant(request: Pick<Outgoing, 'address' | 'secure' | 'path'>): boolean {
    return this.#audienceOf(request) !== undefined;
  }

  /** Keeps a real token out of all later responses. */
  remember(token: string): void {
    this.redactor.learn(secretPart(token));
  }

  /** Gives whether the request held a sealed token that is due here. */
  open(outgoing: Outgoing): boolean {
    const { address, headers, body } = outgoing;
    let found = false;
    const openIn = (
      text: string,
      place: RegExp,
      audience: string,
      encode = (token: string): string => token,
    ): string =>
      text.replace(place, (sealed) => {
        const token = this.sealer.open(sealed, audience);
        if (token === undefined) return sealed;
        found = true;
        this.remember(token);
        return encode(token);
      });

    if (headers.authorization && this.#takesOauth(address)) {
      headers.authorization = openIn(headers.authorization, /(?<=^bearer +)\S+$/i, this.#oauth);
    }
    if (typeof headers.cookie === 'string') {
      headers.cookie = openIn(headers.cookie, /(?<==)[\w.-]+/g, `cookie ${formatAddress(address)}`);
    }
    if (sameAddress(address, this.hosts.mrtLogs)) {
      outgoing.search = openIn(
        outgoing.search,
        /(?<=[?&]access_token=)[^&]+/,
        this.#logs,
        encodeURIComponent,
      );
    }
    if (Buffer.isBuffer(body) && this.#audienceOf(outgoing) === this.#oauth) {
      const form = openIn(
        body.toString('latin1'),
        /(?<=(?:^|&)refresh_token=)[^&]+/,
        this.#oauth,
        encodeURIComponent,
      );
      outgoing.body = Buffer.from(form, 'latin1');
    }
    return found;
  }

  #seal(token: string, audience: string): string {
    this.remember(token);
    return this.sealer.seal(token, audience);
  }

  /** The answer to a grant with its tokens sealed, or `undefined` if it is not JSON and so could hide one. */
  sealGrant(request: Outgoing, body: Buffer): Buffer | undefined {
    const audience = this.#audienceOf(request) ?? '';
    try {
      const sealed: unknown = JSON.parse(new TextDecoder().decode(body), (key, value: unknown) =>
        TOKEN_KEYS.includes(key) && typeof value === 'string' && value !== ''
          ? this.#seal(value, audience)
          : value,
      );
      return Buffer.from(JSON.stringify(sealed));
    } catch {
      return undefined;
    }
  }

  /** A Set-Cookie value from a server that has just seen a credential. */
  sealCookie(address: Address, cookie: string): string {
    const audience = `cookie ${formatAddress(address)}`;
    return cookie.replace(
      SESSION_COOKIE,
      (_, name: string, value: string) => name + this.sealer.seal(value, audience),
    );
  }
}
