import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/errors.js';
import { isWithin } from '../../base/host/paths.js';
import type { Ui } from '../../base/ui.js';
import { confine, relaySignals } from '../../confine/confine.js';
import type { Confinement, Mount } from '../../confine/confinement.js';
import { secretsInHistory } from '../../sandbox/folders/git.js';
import type { Protection } from './protection.js';
import { holdStubs } from './stubs.js';
import { sweep } from './sweep.js';
import { PathWatch } from './watch.js';

/** A long history delays neither the start nor the end by more than this. */
const HISTORY_PATIENCE_MS = 300;

function checkHistory(
  { project, scan, secretFiles }: Protection,
  ui: Ui,
): { settled(): Promise<unknown>; stop(): void } {
  const controller = new AbortController();
  const hasRepository = [...scan.gitFolders, ...scan.gitPointers].includes(`${project}/.git`);
  const inProject = secretFiles.filter((file) => isWithin(file, project));
  const search = hasRepository
    ? secretsInHistory(project, inProject, controller.signal)
    : Promise.resolve([]);
  const done = search.then((files) => {
    if (files.length === 0) return;
    ui.warn(
      `The git history holds ${files.slice(0, 5).join(', ')}, and the command can read it there.\nReplace any secret that was ever committed.`,
    );
  });
  return {
    settled: () => Promise.race([done, sleep(HISTORY_PATIENCE_MS, undefined, { ref: false })]),
    stop: () => controller.abort(),
  };
}

/** Runs the command with the project writable but protected, and ends it if that protection is lost. */
export async function runInProject(spec: Confinement, protection: Protection, ui: Ui): Promise<number> {
  const { project, hidden, readOnly, reserved, links } = protection;
  const history = checkHistory(protection, ui);
  const stubs = process.platform === 'linux' ? await holdStubs(project, reserved) : undefined;
  // Where we may not make a folder, the command could still give itself the right to.
  const forbidden = [
    ...protection.forbidden,
    ...reserved.filter((path) => stubs?.held.includes(path) === false),
  ];
  const guarded = [...readOnly, ...(stubs?.held ?? [...reserved, ...forbidden])];
  const mounts: Mount[] = [
    ...spec.mounts,
    { path: project, access: 'delete' },
    ...guarded.map((path) => ({ path, access: 'read' as const })),
  ];
  const inSight = hidden
    .map(({ path }) => path)
    .filter((path) => mounts.some((mount) => isWithin(path, mount.path)));
  const watch = new PathWatch([...protection.secretFiles, ...inSight, ...guarded, ...forbidden, ...links]);
  let lost: string | undefined;
  try {
    await history.settled();
    const confined = await confine({ ...spec, mounts, hidden });
    watch.start((path) => {
      confined.kill('SIGKILL');
      lost = path;
    });
    const code = await relaySignals(confined);
    watch.stop();
    for (const warning of sweep({ ...protection, forbidden }, watch.changed())) ui.warn(warning);
    await history.settled();
    if (lost === undefined) return code;
    throw new Failure(
      `The run was ended: ${lost} was ${forbidden.includes(lost) ? 'created' : 'replaced or removed'}, so the sandbox could no longer protect it.`,
      'Run the command again. Change configuration, key files and git settings between runs.',
    );
  } finally {
    history.stop();
    await stubs?.release();
  }
}
