import { join } from 'node:path';
import { isSystem } from '../../confine/programs.js';
import { canWithholdDelete } from '../../confine/requirements.js';
import { isWithin } from '../../base/host/paths.js';
import { withRealPaths } from '../request/grants.js';
import { trustSettings } from '../install/trust.js';
import { folderOf } from '../request/manifest.js';
import type { ServerRequest } from '../request/request.js';
import { locateCommand } from './command.js';
import { confineStep } from './confine-step.js';
import { grantedMounts, readOnly } from './mounts.js';
import type { Runtime } from './runtime.js';

export function embeddedRuntime(request: ServerRequest): Runtime {
  const { manifest, grants } = request;
  const { words, code } = locateCommand(manifest.command ?? [], folderOf(manifest));
  return {
    // A compiled Node module fits one line of Node only.
    key: () => [process.platform, process.arch, process.versions.modules],
    code: code.filter((path) => !isSystem(path)),
    withholdsDelete: canWithholdDelete,
    install: async (folder) => (await import('../install/steps.js')).installConfined(request, folder),
    async start({ installed, env, onConnection }) {
      const granted = grantedMounts(request);
      const trust = grants.hosts.length > 0 ? trustSettings() : { env: {}, files: [] };
      const own = [...(installed ? [installed.folder] : code), ...trust.files].filter(
        (path) => path === installed?.folder || !granted.some((mount) => isWithin(path, mount.path)),
      );
      const command = installed ? [join(installed.folder, installed.program)] : words;
      return confineStep({
        command: [...command, ...withRealPaths(request.args, grants)],
        // The folder is empty unless it is granted, but relative arguments mean what the user meant.
        cwd: process.cwd(),
        env: { ...trust.env, ...env },
        mounts: [...own.map(readOnly), ...granted],
        interpreter: installed && (installed.python ?? process.execPath),
        proxy:
          grants.hosts.length > 0
            ? (await import('../../proxy/listener/tunnel-proxy.js')).tunnelProxy(grants.hosts, onConnection)
            : undefined,
      });
    },
  };
}
