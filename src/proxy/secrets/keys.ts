import { type KeyObject, createPrivateKey, sign } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type SecureContext, createSecureContext } from 'node:tls';
import type { Instance } from '../../config/types.js';
import { UsageError, messageOf } from '../../base/errors.js';
import { INSTANCE_HOST, WEBDAV_HOST } from '../../catalog/b2c/instance.js';
import { addressesOf } from '../../catalog/hosts.js';
import { trustedAuthorities } from '../outward/trust.js';
import type { UpstreamOptions } from '../upstream.js';

/** The mTLS identity for the instance, if one is configured. */
export function clientCertificate({ keyFiles, secrets }: Instance): SecureContext | undefined {
  if (!keyFiles.certificate) return undefined;
  try {
    return createSecureContext({
      pfx: readFileSync(keyFiles.certificate),
      passphrase: secrets.certificatePassphrase,
      ca: trustedAuthorities(),
    });
  } catch (error) {
    throw new UsageError(
      `Cannot use the client certificate ${keyFiles.certificate}: ${messageOf(error)}`,
      'It must be a PKCS #12 file with current ciphers, and certificate-passphrase must open it.',
    );
  }
}

/** The client certificate, with the hosts to which it is shown. */
export function clientIdentity(instance: Instance): UpstreamOptions['identity'] {
  const context = clientCertificate(instance);
  const addresses = [WEBDAV_HOST, INSTANCE_HOST].flatMap((host) => addressesOf(host, instance.settings));
  return context && { context, addresses };
}

/** The key for JWT client authentication. As in the official CLI, a client secret comes first. */
export function jwtKey({ keyFiles, secrets, settings }: Instance): KeyObject | undefined {
  if (!keyFiles.jwtKey || !settings.clientId || secrets.clientSecret) return undefined;
  try {
    // Without a passphrase, OpenSSL could ask for one on the terminal.
    return createPrivateKey({ key: readFileSync(keyFiles.jwtKey), passphrase: secrets.jwtPassphrase ?? '' });
  } catch (error) {
    throw new UsageError(
      `Cannot use the JWT key ${keyFiles.jwtKey}: ${messageOf(error)}`,
      'It must be a private key in PEM format, and jwt-passphrase must open it if it is encrypted.',
    );
  }
}

/** A client assertion (RFC 7523) that is good for a minute, with the claims that the official CLI sends. */
export function clientAssertion(key: KeyObject, clientId: string, tokenUrl: string): string {
  const claims = { iss: clientId, sub: clientId, aud: tokenUrl, exp: Math.floor(Date.now() / 1000) + 60 };
  const signed = [{ alg: 'RS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
}
