import { generateKeyPair } from 'node:crypto';
import { type SecureContext, createSecureContext } from 'node:tls';
import { promisify } from 'node:util';
import { type Party, authorityCertificate, serverCertificate } from './certificate.js';

const MAX_CACHED = 256;

/** A certificate authority for one run. Its key exists only in this process's memory. */
export interface Authority {
  /** In PEM format, for the sandbox to trust. */
  certificate: string;
  contextFor(host: string): Promise<SecureContext>;
}

async function newParty(name: string): Promise<Party> {
  return { name, ...(await promisify(generateKeyPair)('ec', { namedCurve: 'P-256' })) };
}

export async function createAuthority(): Promise<Authority> {
  const [root, server] = await Promise.all([
    newParty('b2c-openshell sandbox authority'),
    newParty('b2c-openshell proxy'),
  ]);
  const contexts = new Map<string, SecureContext>();

  function issue(host: string): SecureContext {
    const key = server.privateKey.export({ type: 'pkcs8', format: 'pem' });
    // No `ca`: a server needs no roots, and loading them is slow.
    return createSecureContext({ cert: serverCertificate(host, server, root), key, ca: [] });
  }

  return {
    certificate: authorityCertificate(root),
    contextFor(host) {
      if (contexts.size > MAX_CACHED) contexts.clear();
      const context = contexts.get(host) ?? issue(host);
      contexts.set(host, context);
      return Promise.resolve(context);
    },
  };
}
