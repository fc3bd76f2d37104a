import { generateKeyPairSync } from 'node:crypto';
import { type SecureContext, createSecureContext } from 'node:tls';
import { type KeyPair, authorityCertificate, serverCertificate } from './certificate.js';

const MAX_CACHED = 256;

/** A certificate authority for one run. Its key exists only in this process's memory. */
export interface Authority {
  /** In PEM format, for the sandbox to trust. */
  certificate: string;
  contextFor(host: string): SecureContext;
}

const newKeys = (): KeyPair => generateKeyPairSync('ec', { namedCurve: 'P-256' });

export function createAuthority(): Authority {
  const keys = newKeys();

  function issue(host: string): SecureContext {
    const own = newKeys();
    const key = own.privateKey.export({ type: 'pkcs8', format: 'pem' });
    // No `ca`: a server needs no roots, and loading them is slow.
    return createSecureContext({ cert: serverCertificate(host, own, keys), key, ca: [] });
  }

  const contexts = new Map<string, SecureContext>();
  return {
    certificate: authorityCertificate(keys),
    contextFor(host) {
      if (contexts.size > MAX_CACHED) contexts.clear();
      const context = contexts.get(host) ?? issue(host);
      contexts.set(host, context);
      return context;
    },
  };
}
