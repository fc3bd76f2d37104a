import { readFileSync } from 'node:fs';
import { sha256 } from '../../base/host/records.js';
import type { Instance } from '../../config/types.js';

/** As setup.sh computes it. Git may check a file out with CRLF. */
function digestOf(bytes: Buffer): string {
  return sha256(Buffer.from(bytes.toString('latin1').replaceAll('\r', ''), 'latin1'));
}

/** setup.sh cannot read limits. It knows the files that it was checked against, and refuses any other. */
export function checkedDigests({ guardrails }: Instance, policy: string): string {
  const files = guardrails.files.map(({ path }) => readFileSync(path));
  return files.length > 0 ? [...files, Buffer.from(policy)].map(digestOf).join(' ') : '';
}
