// Git's part in one run: what it finds in the sandbox, and what is put right on the host afterwards.
import { basename, join, relative } from 'node:path';
import { filesAt } from '../../base/host/folders.js';
import { entryAt, isWithin } from '../../base/host/paths.js';
import { sha256 } from '../../base/host/records.js';
import { privateFolder } from '../../base/host/state.js';
import { someOf } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import type { Hidden } from '../../confine/confinement.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { isSample } from '../../sandbox/secret-files.js';
import type { Protection } from '../project/protection.js';
import type { WorkArea } from '../project/work-area.js';
import { catchUp } from './catch-up.js';
import { checkoutOf, checkoutsIn } from './checkouts.js';
import { ConfigCopy } from './config-copy.js';
import { type FolderCopy, copyFolders, stampOf } from './folder-copy.js';
import { warnOfHistory } from './history.js';
import { isBlob } from '../../sandbox/git/index-entries.js';
import { type Checkout, disguised, settingsInside } from '../../sandbox/git/inside.js';
import { recall, remember, tipsOf } from './memory.js';
import { trustedVersions } from './vouching.js';

export interface GitRun {
  env: Record<string, string>;
  /** The folder with the copies, which the sandbox must be able to write to. */
  shared: string;
  /** The hidden paths, less the samples that git shows anyway. */
  hidden: Hidden[];
  configs: ConfigCopy[];
  folders: FolderCopy[];
  /** Keeps a file out of commits that is hidden only now. */
  keepOut(file: string): void;
  /** Whether all at this path is as one of the user's own commits has it. */
  vouchesFor(path: string): Promise<boolean>;
  /** Call it when the sandbox has ended, with what disarms the work area and gives the secret files that there are then. */
  finish(sweep: () => readonly string[]): Promise<void>;
}

interface Context {
  area: WorkArea;
  protection: Protection;
  /** A folder for this run alone. */
  scratch: string;
  holdsSecret(this: void, text: string): boolean;
  ui: Ui;
}

export async function prepareGit({ area, protection, scratch, holdsSecret, ui }: Context): Promise<GitRun> {
  const { root, project, git } = area;
  const [tips, checkouts] = await Promise.all([git.data ? tipsOf(root) : [], checkoutsIn(root, protection)]);
  const memory = git.data ? recall(git.data, tips) : undefined;
  const trusted = memory?.trusted ?? [];
  const entryOf = (file: string): ReturnType<Checkout['tracked']['get']> =>
    checkoutOf(file, checkouts)?.tracked.get(file);
  const indexStamp = ({ gitFolder }: Checkout): string => stampOf(join(gitFolder, 'index'));
  const indexStamps = checkouts.map(indexStamp);

  const isHarmlessSample = (file: string): boolean => {
    if (!isSample(basename(file)) || basename(file) === '.envrc') return false;
    const [text, entry] = [readSettings(file), entryOf(file)];
    const isAsTracked = [text, text.replaceAll('\r\n', '\n')].some(
      (form) => entry && isBlob(form, entry.blob),
    );
    const wasSeen = memory?.seenSamples.includes(sha256(text)) ?? false;
    return text !== '' && (isAsTracked || wasSeen) && !holdsSecret(text);
  };
  const samples = new Set(protection.secretFiles.filter(isHarmlessSample));
  for (const checkout of checkouts) checkout.files = checkout.files.filter((file) => !samples.has(file));
  const hidden = protection.hidden.filter(({ path }) => !samples.has(path));

  const shared = privateFolder(join(scratch, 'shared'));
  const inside = settingsInside(shared, git.settings, checkouts);
  const gitFolders = protection.scans.flatMap((scan) => scan.gitFolders);
  const configs = gitFolders
    .filter((gitFolder) => git.data && entryAt(join(gitFolder, 'config'))?.isFile())
    .map((gitFolder, index) => {
      const [copy, draft] = [join(shared, `config-${index}`), join(scratch, `config-${index}`)];
      return new ConfigCopy({ gitFolder, copy, draft, gitFolders }, (message) => ui.warn(message));
    });
  const folders = copyFolders(checkouts, protection, shared);
  const files = protection.secretFiles.filter((file) => isWithin(file, root) && !samples.has(file));
  const endHistory =
    memory && warnOfHistory({ root, tips, files, tracked: files.filter(entryOf) }, memory, ui);

  async function vouchesFor(path: string): Promise<boolean> {
    for (const file of filesAt(path)) {
      const versions =
        trusted.length > 0 && entryAt(file)?.isFile() ? await trustedVersions(root, trusted, file) : [];
      if (!versions.some((version) => version !== 'absent' && isBlob(readSettings(file), version.blob)))
        return false;
    }
    return true;
  }

  async function finish(sweep: () => readonly string[]): Promise<void> {
    // Git lists the branches while the sweep holds this thread.
    const listingTips = git.data ? tipsOf(root) : [];
    const secretFiles = sweep();
    const moved = checkouts.filter((checkout, index) => indexStamp(checkout) !== indexStamps[index]);
    const [endTips, behind] = await Promise.all([
      listingTips,
      Promise.all(moved.map((checkout) => catchUp(checkout, trusted))).then((lists) => lists.flat()),
      endHistory?.(),
      ...configs.map((config) => config.keepHarmlessChanges()),
    ]);
    const names = (paths: readonly string[]): string => someOf(paths.map((path) => relative(project, path)));
    const unkept = folders.flatMap((folder) => folder.unkept()).filter((file) => !behind.includes(file));
    if (behind.length > 0)
      ui.warn(
        `Git has another version of ${names(behind)} now, which the sandbox does not write for you.\nReview it with "git diff -R", and take it with "git restore".`,
      );
    if (unkept.length > 0)
      ui.warn(`Tools on the host act on ${names(unkept)}, so the command's changes there were not kept.`);
    if (!git.data || !memory) return;
    const [unseen, known] = [new Set(hidden.map(({ path }) => path)), new Set(trusted)];
    const seen = secretFiles.filter((file) => isSample(basename(file)) && !unseen.has(file));
    const seenSamples = seen.map((file) => sha256(readSettings(file)));
    remember(git.data, { ...memory, seenSamples, madeInside: endTips.filter((tip) => !known.has(tip)) });
  }

  return {
    env: inside.env,
    shared,
    hidden: hidden.map((file) => disguised(file, entryOf(file.path))),
    configs,
    folders,
    keepOut(file) {
      checkoutOf(file, checkouts)?.files.push(file);
      inside.update();
    },
    vouchesFor,
    finish,
  };
}
