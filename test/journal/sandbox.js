import { execa } from 'execa';
import { jsonLines } from '../support/audit.js';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';
import { Instance } from '../support/instance/instance.js';
import { sandbox } from '../support/sandbox.js';

export const CODE = `${WEBDAV}/Cartridges/version1/app/cartridge`;
export const putFile = (name, text) =>
  `dav -X PUT -H 'Content-Type: text/plain' --data-binary '${text}' "$B2C${CODE}/${name}"`;
export const patchProduct = `status -X PATCH -H "Authorization: Bearer $(token)" --json '{"online":true}' "$B2C${OCAPI}/products/shirt"`;

/** A sandbox whose stand-in remembers. `changes(...words)` runs `b2c changes`, and `list` parses its list. */
export async function journaled({ remote = {}, ...options } = {}) {
  const instance = new Instance({
    files: {
      'Cartridges/version1/app/cartridge/a.js': 'old\n',
      'Cartridges/version1/app/cartridge/b.js': 'old\n',
      ...remote,
    },
    documents: { 'products/shirt': { online: false } },
  });
  const space = await sandbox({ instance, ...options });
  const changes = (...words) =>
    space.b2c(['changes', ...words], { stdin: 'ignore', env: { NODE_EXTRA_CA_CERTS: space.server.ca } });
  const list = async (...flags) => jsonLines((await changes('list', '--json', ...flags)).stdout);
  const grepState = async (text) =>
    (await execa('grep', ['-rl', text, space.state], { reject: false })).stdout;
  return { ...space, instance, before: instance.snapshot(), changes, list, grepState };
}
