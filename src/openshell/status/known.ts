import type { InstanceOptions } from '../../config/types.js';
import { projectDirectoryOf } from '../../config/variables.js';
import { UsageError } from '../../base/errors.js';
import { folderPath, readFolder } from '../files/folder.js';
import { listAgreed, readAgreed } from '../records.js';

/** Only a sandbox that setup.sh made has no record, and then sandbox.json is all there is. A faulty one names nothing. */
function gatewayInFolder(project: string, name: string): string | undefined {
  try {
    return readFolder(folderPath(project, name)).options?.gateway;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The gateway that setup was given for a project's sandbox. `undefined` stands for OpenShell's active one. */
export function gatewayInProject(project: string, name: string): string | undefined {
  const agreed = readAgreed(project, name);
  return agreed ? agreed.options.gateway : gatewayInFolder(project, name);
}

/** The same from any folder, as an audit log belongs to a name and not to a project. */
export function rememberedGateway(name: string, flags: InstanceOptions): string | undefined {
  const project = projectDirectoryOf(flags);
  const records = readAgreed(project, name) ? [] : listAgreed();
  const gateways = new Set(
    records.flatMap((each) => (each.name === name && !each.removed ? [each.options.gateway] : [])),
  );
  return gateways.size === 1 ? [...gateways][0] : gatewayInProject(project, name);
}
