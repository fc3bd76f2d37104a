import { join } from 'node:path';
import { unlessThrown } from '../base/errors.js';
import { POLICY_FILE, folderPath, readFolder } from '../openshell/files/folder.js';
import type { Sandbox } from '../sandbox/model.js';

/** Whoever has edited and reviewed a policy.yaml may take it to hold in the embedded sandbox too. */
export function editedPolicyWarnings(id: Sandbox['id']): string[] {
  const folder = folderPath(id.project, id.name);
  if (unlessThrown(() => readFolder(folder).editedPolicy) === undefined) return [];
  return [
    `${join(folder, POLICY_FILE)} was edited, but only OpenShell enforces it, and this run does not. To limit both kinds of sandbox, run \`b2c policy init\`.`,
  ];
}
