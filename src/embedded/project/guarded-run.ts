import { mkdtempSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../base/errors.js';
import { entryAt, isWithin } from '../../base/host/paths.js';
import { dataPath, privateFolder } from '../../base/host/state.js';
import { MIN_SECRET_BYTES, spellingsOf } from '../../base/redaction.js';
import type { Ui } from '../../base/ui.js';
import { confine, relaySignals } from '../../confine/confine.js';
import type { Confinement, Cover, Mount } from '../../confine/confinement.js';
import { prepareGit } from '../git/git-run.js';
import { type Protection, type Survey, protectionOf } from './protection.js';
import { holdStubs } from './stubs.js';
import { sweep } from './sweep.js';
import { Upkeep } from './upkeep.js';
import type { WorkArea } from './work-area.js';

interface Project extends Survey {
  area: WorkArea;
  /** The configured secrets. A file that holds one is hidden whatever its name is, where it is looked at. */
  secrets: readonly string[];
}

function secretFinder(secrets: readonly string[]): (text: string) => boolean {
  const spellings = secrets.filter((secret) => secret.length >= MIN_SECRET_BYTES).flatMap(spellingsOf);
  return (text) => spellings.some((spelling) => text.includes(spelling));
}

async function runProtected(
  spec: Confinement,
  { area, secrets }: Project,
  { protection, scratch, ui }: { protection: Protection; scratch: string; ui: Ui },
): Promise<number> {
  const { project } = area;
  const { readOnly, reserved, reservedFiles, forbidden, links, secretFiles } = protection;
  const holdsSecret = secretFinder(secrets);
  const git = await prepareGit({ area, protection, scratch, holdsSecret, ui });

  // Seatbelt can refuse to create a path. A mount needs one that exists.
  const absent = process.platform === 'linux' ? [] : [...reservedFiles, ...forbidden];
  const guarded = [...readOnly, ...reserved];
  const mounts: Mount[] = [
    ...spec.mounts,
    ...[...area.writable, git.shared].map((path) => ({ path, access: 'delete' as const })),
    ...[...guarded, ...absent].map((path) => ({ path, access: 'read' as const })),
  ];
  const shown = [...spec.mounts.map(({ path }) => path), ...area.writable];
  const inSight = git.hidden.filter(({ path }) => shown.some((folder) => isWithin(path, folder)));
  const configs = git.configs.map(({ file, places }): Cover => ({
    action: 'link',
    path: file,
    source: places.copy,
  }));
  const copies = git.folders.map(({ folder, copy }): Cover => ({
    action: 'replace',
    path: folder,
    source: copy,
  }));
  const covers = [
    ...guarded.map((path): Cover => ({ action: 'protect', path })),
    ...inSight.map((file): Cover => ({ action: 'hide', ...file })),
    ...configs,
  ];
  const fixed = [...forbidden, ...links];
  const upkeep = new Upkeep({ project, covers, secretFiles, reservedFiles, fixed, git, holdsSecret }, ui);

  const env = (files: string): Record<string, string> => ({
    ...git.env,
    ...(typeof spec.env === 'function' ? spec.env(files) : spec.env),
  });
  try {
    const confined = await confine({
      ...spec,
      env,
      mounts,
      hidden: [...(spec.hidden ?? []), ...git.hidden],
      covers: [...configs, ...copies],
    });
    upkeep.start(confined);
    const code = await relaySignals(confined);
    if (upkeep.lost === undefined) return code;
    throw new Failure(
      `The run was ended: ${upkeep.lost} was ${forbidden.includes(upkeep.lost) ? 'created' : 'replaced or removed'}, so the sandbox could no longer protect it.`,
      'Run the command again. To protect a file that the host replaces, the sandbox needs Perl and Linux 5.12.',
    );
  } finally {
    await upkeep.stop();
    await git.finish(() => {
      const { warnings, secrets: found } = sweep(protection, project);
      for (const warning of warnings) ui.warn(warning);
      return found;
    });
  }
}

/** Runs the command with the work area writable but protected, and ends it if that protection is lost. */
export async function runInProject(spec: Confinement, project: Project, ui: Ui): Promise<number> {
  const runs = realpathSync(privateFolder(dataPath('runs')));
  const found = protectionOf(project.area, { ...project, privateFolders: [...project.privateFolders, runs] });
  const scratch = mkdtempSync(join(runs, `${process.pid}-`));
  const stubs = await holdStubs(
    project.area.project,
    process.platform === 'linux' ? found.reserved : [],
    scratch,
  );
  // Where we may not make a folder, the command could still give itself the right to.
  const unmade = process.platform === 'linux' ? found.reserved.filter((path) => !entryAt(path)) : [];
  const protection = {
    ...found,
    reserved: found.reserved.filter((path) => !unmade.includes(path)),
    forbidden: [...found.forbidden, ...unmade],
  };
  try {
    return await runProtected({ ...spec, meanwhile: stubs.insure }, project, { protection, scratch, ui });
  } finally {
    await stubs.release();
  }
}
