import { type Address, formatAddress, isAmong } from '../../base/address.js';
import type { Token } from '../../catalog/entry.js';
import { addressesOf } from '../../catalog/hosts.js';
import type { AccessPolicy } from '../../policy/model.js';
import type { Outgoing } from '../stage.js';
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
/** A shorter cookie is a preference, not a session. */
const SESSION_COOKIE = /^([^=;]*=)([^;]{16,})/;

/** A kind of token, at the hosts of one policy. */
interface Audience extends Token {
  /** What its tokens are sealed for. */
  id: string;
  issuers: Address[];
  takers: Address[];
}

function audiencesOf({ services, input }: AccessPolicy): Audience[] {
  return [...new Set(services.flatMap(({ token }) => token ?? []))].map((token) => {
    const issuers = addressesOf(token.issuer, input.settings);
    const takers = services.flatMap((service) => (service.token === token ? service.addresses : []));
    const id = [token.name, ...issuers.map(formatAddress)].join(' ');
    return { ...token, id, issuers: [...issuers, ...takers], takers };
  });
}

/** Seals the tokens and session cookies that servers issue, and opens them where they are due. */
export class Tokens {
  readonly #audiences: Audience[];

  constructor(
    policy: AccessPolicy,
    private readonly sealer: Sealer,
    private readonly redactor: Redactor,
  ) {
    this.#audiences = audiencesOf(policy);
  }

  #audienceOf({ address, secure, path }: Pick<Outgoing, 'address' | 'secure' | 'path'>): string | undefined {
    return this.#audiences.find(
      ({ grant, issuers }) => secure && grant.test(path) && isAmong(address, issuers),
    )?.id;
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

    for (const { id, place } of this.#audiences.filter(({ takers }) => isAmong(address, takers))) {
      if (place !== 'bearer') {
        const parameter = new RegExp(`(?<=[?&]${place.query}=)[^&]+`);
        outgoing.search = openIn(outgoing.search, parameter, id, encodeURIComponent);
      } else if (headers.authorization) {
        headers.authorization = openIn(headers.authorization, /(?<=^bearer +)\S+$/i, id);
      }
    }
    if (typeof headers.cookie === 'string') {
      headers.cookie = openIn(headers.cookie, /(?<==)[\w.-]+/g, `cookie ${formatAddress(address)}`);
    }
    const granted = this.#audienceOf(outgoing);
    if (Buffer.isBuffer(body) && granted !== undefined) {
      const form = openIn(
        body.toString('latin1'),
        /(?<=(?:^|&)refresh_token=)[^&]+/,
        granted,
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
