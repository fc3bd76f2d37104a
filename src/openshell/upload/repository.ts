// Makes the uploaded project a git repository, so that an agent can diff and commit. It has none of the host's history.
import { gzipSync } from 'node:zlib';
import { messageOf } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import type { OpenShell } from '../gateway/client.js';
import { PROJECT_INSIDE } from '../wanted/wanted.js';
import { keepBaseline, pathsIn } from '../work/baseline.js';

const PATHS = 'base64 -d | gzip -d';
const REMOVE = `cd "$0" && ${PATHS} | xargs -0 rm -f --`;
// `update-index` takes exactly the paths given: an ignored file too, and nothing that the agent has added.
const COMMIT = `set -eo pipefail
cd "$0"
[ -e .git ] || git -c init.defaultBranch=main init --quiet
git config user.email >/dev/null || { git config user.name Agent; git config user.email agent@sandbox.invalid; }
${PATHS} | git update-index --add --remove --replace -z --stdin
git -c user.name=b2c-openshell commit --quiet --allow-empty --no-verify --message 'Upload the project'`;

/** OpenShell passes on 4 MiB of input at most. */
export function packed(text: string): string {
  return gzipSync(text).toString('base64');
}

/** Follows the upload of `copy`. What an earlier upload had, and this one has not, is removed inside. */
export async function commitUpload(
  name: string,
  { copy, baseline }: { copy: string; baseline: string },
  client: OpenShell,
  ui: Ui,
): Promise<void> {
  const run = (script: string, paths: string[]): Promise<string> =>
    client.probe(name, ['bash', '-c', script, PROJECT_INSIDE], {
      input: packed(paths.map((path) => `${path}\0`).join('')),
      timeoutSeconds: 600,
    });
  const uploaded = new Set(pathsIn(copy));
  const gone = pathsIn(baseline).filter((path) => !uploaded.has(path));
  keepBaseline(copy, baseline);
  try {
    if (gone.length > 0) await run(REMOVE, gone);
    await run(COMMIT, [...gone, ...uploaded]);
  } catch (error) {
    ui.warn(`The project was uploaded, but not committed to a git repository inside. ${messageOf(error)}`);
  }
}
