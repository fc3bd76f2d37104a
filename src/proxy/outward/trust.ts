import { rootCertificates } from 'node:tls';
import { readFileSync } from 'node:fs';
import { unlessThrown } from '../../base/errors.js';
import { realPath } from '../../base/host/paths.js';

const VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

/** The certificate authorities that the user's environment adds, as a company's network often needs. */
export function trustSettings(): { env: Record<string, string>; files: string[] } {
  const entries = VARIABLES.flatMap((name) => {
    const file = process.env[name] && realPath(process.env[name]);
    return file ? [[name, file] as const] : [];
  });
  return { env: Object.fromEntries(entries), files: [...new Set(entries.map(([, file]) => file))] };
}

/** The `ca` of our own TLS connections. It is left to Node where Node knows them all, since reading a list is slow. */
export function trustedAuthorities(): string[] | undefined {
  const { env, files } = trustSettings();
  if (files.every((file) => file === env.NODE_EXTRA_CA_CERTS)) return undefined;
  return [
    ...rootCertificates,
    ...files.flatMap((file) => unlessThrown(() => readFileSync(file, 'utf8')) ?? []),
  ];
}
