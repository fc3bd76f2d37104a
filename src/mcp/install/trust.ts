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
