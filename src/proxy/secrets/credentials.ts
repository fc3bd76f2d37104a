import type { KeyObject } from 'node:crypto';
import { formatAddress, sameAddress } from '../../base/address.js';
import type { Place } from '../../catalog/entry.js';
import type { AccessPolicy } from '../../policy/model.js';
import { formEncoded, spellingsOf } from '../../base/redaction.js';
import type { Outgoing } from '../stage.js';
import { putInAnyLogin } from './any-login.js';
import { clientAssertion } from './keys.js';
import { Redactor } from './redactor.js';
import type { Sealer } from './seal.js';
import { Tokens } from './tokens.js';

const CLIENT_SECRET = 'SFCC_CLIENT_SECRET';
const JWT_BEARER = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer';

export interface HostSecrets {
  /** By the variable that holds the placeholder inside. */
  values: Record<string, string>;
  /** Takes the client secret's place: the sandbox signs in with a placeholder, and we sign an assertion. */
  jwtKey?: KeyObject;
}

function basicLogin({ headers }: Outgoing): { user: string; password: string } | undefined {
  const [, encoded = ''] = /^basic +(\S+)$/i.exec(String(headers.authorization)) ?? [];
  const [, user, password] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
  return user === undefined || password === undefined ? undefined : { user, password };
}

/** Puts each secret into a request, in its own place and on its own host. Elsewhere a placeholder stays one. */
export class Credentials {
  /** For the sandbox's environment. */
  readonly placeholders: Record<string, string>;
  readonly redactor: Redactor;
  readonly tokens: Tokens;

  constructor(
    private readonly policy: AccessPolicy,
    private readonly secrets: HostSecrets,
    sealer: Sealer,
  ) {
    const variables = [...Object.keys(secrets.values), ...(secrets.jwtKey ? [CLIENT_SECRET] : [])];
    this.placeholders = Object.fromEntries(
      variables.map((variable) => [variable, sealer.placeholder(variable)]),
    );
    this.redactor = new Redactor(Object.values(secrets.values).flatMap(spellingsOf));
    this.tokens = new Tokens(policy, sealer, this.redactor);
  }

  /** Gives whether the request now holds a secret or a token. A token request's form must be in `body` whole. */
  apply(outgoing: Outgoing): boolean {
    const { address, path, secure } = outgoing;
    const bound = this.policy.secrets.filter(
      (binding) =>
        (secure || binding.plainHttp) &&
        sameAddress(binding, address) &&
        (binding.path.endsWith('/**')
          ? `${path}/`.toLowerCase().startsWith(binding.path.slice(0, -2).toLowerCase())
          : path === binding.path),
    );
    const hasToken = secure && this.tokens.open(outgoing);
    const hasSecret = bound.some(({ variable, places }) =>
      places.some((place) => this.#put(outgoing, variable, place)),
    );
    return hasToken || hasSecret;
  }

  #setBasic(outgoing: Outgoing, user: string, password: string): void {
    const encoded = Buffer.from(`${user}:${password}`).toString('base64');
    this.redactor.learn(encoded);
    outgoing.headers.authorization = `Basic ${encoded}`;
  }

  /** Gives whether the variable's placeholder stood in this place, which now holds the secret. */
  #put(outgoing: Outgoing, variable: string, place: Place): boolean {
    if (place === 'oauth') return this.#clientLogin(outgoing, variable);
    const secret = this.secrets.values[variable];
    const placeholder = this.placeholders[variable];
    if (secret === undefined || placeholder === undefined) return false;
    if (place === 'any login')
      return putInAnyLogin(outgoing, { placeholder, secret }, (spelling) => this.redactor.learn(spelling));
    if (place === 'basic') {
      const login = basicLogin(outgoing);
      if (!login || login.password !== placeholder) return false;
      this.#setBasic(outgoing, login.user, secret);
      return true;
    }
    const { header, prefix = '' } =
      place === 'bearer' ? { header: 'authorization', prefix: 'Bearer ' } : place;
    const name = header.toLowerCase();
    // A scheme such as Bearer may come in any letter case, and with several spaces after it.
    const sent = String(outgoing.headers[name]).replace(/ +/g, ' ');
    if (sent.toLowerCase() !== `${prefix}${placeholder}`.toLowerCase()) return false;
    outgoing.headers[name] = prefix + secret;
    return true;
  }

  #clientLogin(outgoing: Outgoing, variable: string): boolean {
    const placeholder = this.placeholders[variable];
    const login = basicLogin(outgoing);
    const form = Buffer.isBuffer(outgoing.body) ? new URLSearchParams(outgoing.body.toString()) : undefined;
    const inHeader = login !== undefined && login.password === placeholder;
    const inForm = form !== undefined && form.get('client_secret') === placeholder;
    if (outgoing.method !== 'POST' || (!inHeader && !inForm)) return false;

    const { jwtKey, values } = this.secrets;
    const secret = values[variable];
    if (secret !== undefined) {
      // Account Manager decodes the header's two parts as it does a form (RFC 6749, 2.3.1).
      if (inHeader) this.#setBasic(outgoing, login.user, formEncoded(secret));
      if (!inForm) return true;
      form.set('client_secret', secret);
    } else if (jwtKey && form) {
      const url = `https://${formatAddress(outgoing.address)}${outgoing.path}`;
      const assertion = clientAssertion(jwtKey, this.policy.input.settings.clientId ?? '', url);
      this.tokens.remember(assertion);
      delete outgoing.headers.authorization;
      form.delete('client_secret');
      form.set('client_assertion_type', JWT_BEARER);
      form.set('client_assertion', assertion);
    } else return false;
    outgoing.body = Buffer.from(form.toString());
    return true;
  }
}
