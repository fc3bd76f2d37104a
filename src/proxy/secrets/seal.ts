// Placeholders are derived from a key that stays in the state folder. So they last between a sandbox's runs,
// as the token caches in its home expect, and no token has to be stored anywhere.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

const MARK = 'b2c_sealed_';
const JWT = /^(eyJ[\w-]+\.[\w-]+\.)([\w-]+)$/;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export class Sealer {
  readonly #key: Buffer;
  readonly #cipherKey: Buffer;

  /** `shown` gives what the sandbox may read of a JWT's claims, in base64url. */
  constructor(
    key: Buffer,
    private readonly shown = (claims: string): string => claims,
  ) {
    this.#key = key;
    this.#cipherKey = this.#derive('cipher');
  }

  #derive(purpose: string): Buffer {
    return createHmac('sha256', this.#key).update(purpose).digest();
  }

  /** Stands for the secret in this variable. No encoding that a client applies changes it. */
  placeholder(variable: string): string {
    return `b2c_placeholder_${this.#derive(`placeholder ${variable}`).toString('hex', 0, 12)}`;
  }

  /** Encrypts a token so that it opens only for `audience`. Of a JWT, the header and claims stay readable. */
  seal(token: string, audience: string): string {
    const [, real = '', signature = token] = JWT.exec(token) ?? [];
    const claims = real.replace(/(?<=\.)[\w-]+/, this.shown);
    // Where the sandbox gets other claims, the real ones travel in the seal.
    const secret = claims === real ? signature : token;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#cipherKey, nonce).setAAD(
      Buffer.from(`${audience} ${claims}`),
    );
    const sealed = Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]);
    return `${claims}${MARK}${sealed.toString('base64url')}`;
  }

  /** The token, if `text` was sealed with this key for this audience. */
  open(text: string, audience: string): string | undefined {
    const start = text.lastIndexOf('.') + 1;
    if (!text.startsWith(MARK, start)) return undefined;
    const claims = text.slice(0, start);
    const sealed = Buffer.from(text.slice(start + MARK.length), 'base64url');
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.#cipherKey, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(`${audience} ${claims}`)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const secret = Buffer.concat([
        decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]);
      const opened = secret.toString();
      return JWT.test(opened) ? opened : claims + opened;
    } catch {
      return undefined;
    }
  }
}

/** The part of a token that `seal` keeps from the sandbox. */
export function secretPart(token: string): string {
  return JWT.exec(token)?.[2] ?? token;
}
