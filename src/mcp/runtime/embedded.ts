import { dirname, join } from 'node:path';
import { readText } from '../../base/host/files.js';
import { entriesOf, isWithin, realPath } from '../../base/host/paths.js';
import { CA_VARIABLES } from '../../base/host/trust.js';
import type { Hidden } from '../../confine/confinement.js';
import { isSystem } from '../../confine/programs.js';
import { canWithholdDelete } from '../../confine/requirements.js';
import { trustSettings } from '../../proxy/outward/trust.js';
import type { Installed } from '../install/cache.js';
import { sitePackages } from '../install/package.js';
import { withRealPaths } from '../request/grants.js';
import { folderOf } from '../request/manifest.js';
import type { ServerRequest } from '../request/request.js';
import { locateCommand } from './command.js';
import { confineStep } from './confine-step.js';
import { grantedMounts, readOnly } from './mounts.js';
import type { Runtime } from './runtime.js';

/**
 * A Python library that brings a package.json runs `npm install` in its own folder if it finds npm, which cannot
 * work here, and does without if it finds none. So npm is hidden from such an install.
 */
function npmInTheWay({ folder, python }: Installed): Hidden[] {
  const site = python && sitePackages(folder);
  if (!site) return [];
  const records = entriesOf(site).flatMap(({ name }) => realPath(join(site, name, 'RECORD')) ?? []);
  if (!records.some((file) => isWithin(file, folder) && readText(file, Infinity).includes('/package.json,')))
    return [];
  const programs = [dirname(python), '/usr/local/bin', '/usr/bin'].flatMap(
    (bin) => realPath(join(bin, 'npm')) ?? [],
  );
  return programs.filter((path) => path.endsWith('/npm-cli.js')).map((path) => ({ path: dirname(path) }));
}

export function embeddedRuntime(request: ServerRequest): Runtime {
  const { manifest, grants } = request;
  const { words, code } = locateCommand(manifest.command ?? [], folderOf(manifest));
  return {
    // A compiled Node module fits one line of Node only.
    key: () => [process.platform, process.arch, process.versions.modules],
    code: code.filter((path) => !isSystem(path)),
    withholdsDelete: canWithholdDelete,
    install: async (folder) => (await import('../install/steps.js')).installConfined(request, folder),
    async start({ installed, env, home, hiding, secrets, onConnection }) {
      const granted = grantedMounts(request, hiding);
      const trust = grants.hosts.length > 0 && !secrets ? trustSettings() : { env: {}, files: [] };
      const own = [...(installed ? [installed.folder] : code), ...trust.files].filter(
        (path) => path === installed?.folder || !granted.some((mount) => isWithin(path, mount.path)),
      );
      const command = installed ? [join(installed.folder, installed.program)] : words;
      const tunnels =
        grants.hosts.length > 0 || secrets
          ? (await import('../../proxy/listener/tunnel-proxy.js')).tunnelProxy(grants.hosts, onConnection)
          : undefined;
      return confineStep({
        command: [...command, ...withRealPaths(request.args, grants)],
        home,
        // The folder is empty unless it is granted, but relative arguments mean what the user meant.
        cwd: process.cwd(),
        env: { ...trust.env, ...home.env, ...hiding.env, ...env, ...secrets?.placeholders },
        files: secrets && { 'ca.pem': secrets.authorities },
        fileVariables: secrets && Object.fromEntries(CA_VARIABLES.map((name) => [name, 'ca.pem'])),
        mounts: [...[...own, ...hiding.readable].map(readOnly), ...granted],
        hidden: [...hiding.hidden, ...(installed ? npmInTheWay(installed) : [])],
        interpreter: installed && (installed.python ?? process.execPath),
        proxy: tunnels && (secrets?.before(tunnels) ?? tunnels),
      });
    },
  };
}
