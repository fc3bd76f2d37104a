import { dirname } from 'node:path';
import { foldersAbove, isWithin } from '../base/host/paths.js';
import type { Mount } from './confinement.js';

/** Private, empty and writable in every Linux sandbox. */
export const SCRATCH_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm'];

/** Covers a host path: a file with `source`, a folder with an empty one. */
export interface Mask {
  path: string;
  access: 'none';
  source?: string;
}
type Layer = Mount | Mask;

const isWritable = (layer: Layer | undefined): boolean =>
  layer?.access === 'write' || layer?.access === 'delete';
const isVisible = (layer: Layer | undefined): boolean => layer !== undefined && layer.access !== 'none';

/** From the outside in, without the masks of what no mount shows. At one path, the later layer wins. */
function stack(layers: readonly Layer[]): { layer: Layer; parent?: Layer }[] {
  const kept: { layer: Layer; parent?: Layer }[] = [];
  const topmost = new Map<string, Layer>();
  for (const layer of layers.toSorted((a, b) => a.path.length - b.path.length)) {
    const covered = [layer.path, ...foldersAbove(layer.path)].find((path) => topmost.has(path));
    const parent = covered === undefined ? undefined : topmost.get(covered);
    if (!isVisible(layer) && !isVisible(parent)) continue;
    kept.push({ layer, parent });
    topmost.set(layer.path, layer);
  }
  return kept;
}

function* foldersBetween(outer: string, inner: string): Generator<string> {
  for (let folder = dirname(inner); folder.length > outer.length; folder = dirname(folder)) yield folder;
}

/** The bwrap arguments that lay out these mounts and masks. */
export function mountArguments(mounts: readonly Mount[], masks: readonly Mask[]): string[] {
  const layers = stack([...mounts, ...masks]);
  const args: string[] = [];
  const sealed: string[] = [];
  for (const { layer } of layers) {
    const { path, source = path } = layer;
    if (layer.access === 'none' && layer.source) args.push('--ro-bind', layer.source, path);
    else if (layer.access === 'none') {
      args.push('--tmpfs', path);
      sealed.push('--remount-ro', path);
    } else if (layer.link) args.push('--symlink', layer.link, path);
    else if (layer.access === 'read') args.push('--ro-bind', source, path);
    else {
      // A folder that only holds a protected path could be renamed and replaced, but a mount point cannot.
      // These pins are covered again at once: they still hold, and files can still be renamed across them.
      const guarded = layers.filter((other) => other.parent === layer && !isWritable(other.layer));
      const pins = [
        ...new Set(guarded.flatMap((other) => [...foldersBetween(path, other.layer.path)])),
      ].sort();
      if (pins.length > 0) args.push('--bind', path, path, ...pins.flatMap((pin) => ['--bind', pin, pin]));
      args.push('--bind', source, path);
    }
  }
  return [...args, ...sealed];
}

/**
 * The folders in a scratch folder that are only there to lead to a mount or to `cwd`. They must be read-only,
 * as they are everywhere else, or a file that is saved beside a mount would seem to be saved.
 */
export function passagesThroughScratch(mounts: readonly Mount[], cwd: string): string[] {
  const tops = [cwd, ...mounts.map(({ path }) => path)].flatMap((path) => {
    const scratch = SCRATCH_FOLDERS.find((folder) => path.startsWith(`${folder}/`));
    return scratch ? `${scratch}/${path.slice(scratch.length + 1).split('/')[0]}` : [];
  });
  return [...new Set(tops)].filter((top) => !mounts.some(({ path }) => isWithin(top, path)));
}

/** Landlock's rights reach all that lies below, so a scratch folder above a `write` mount must go without. */
export function deletableScratch(mounts: readonly Mount[]): string[] {
  return SCRATCH_FOLDERS.filter(
    (folder) => !mounts.some(({ path, access }) => access === 'write' && isWithin(path, folder)),
  );
}

/** Every folder in which Landlock is to permit deleting. */
export function deletablePaths(mounts: readonly Mount[]): string[] {
  const granted = mounts.filter(({ access }) => access === 'delete').map(({ path }) => path);
  return [...deletableScratch(mounts), ...granted];
}

export function writablePaths(mounts: readonly Mount[]): string[] {
  return mounts.filter(isWritable).map(({ path }) => path);
}
