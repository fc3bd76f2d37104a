// Before and after: text as a unified diff, and JSON by field.
import { isUtf8 } from 'node:buffer';
import { structuredPatch } from 'diff';
import { MIB } from '../base/host/files.js';
import { type JsonObject, isObject } from '../base/json.js';
import { changedFields } from '../catalog/undo/forms.js';
import { netItems } from './describe.js';
import { HIDDEN, hideInJson, hideInText } from './hide.js';
import { type Item, type State, type Write, isContent } from './model.js';
import type { Contents } from './store/contents.js';
import { nameOf } from './undo/plan.js';

/** Comparing takes time by the square of the differing lines. Beyond this many, a text is shown as replaced. */
const MAX_EDITS = 2000;

interface DiffOptions {
  contents: Contents;
  /** The spellings of the configured secrets. */
  secrets: readonly string[];
  /** Replaces personal values and keeps the lines. It rejects for a content that it cannot read. */
  mask?: (content: Buffer, url: string) => Promise<Buffer>;
}

export interface Diff {
  name: string;
  /** Each starts with `+`, `-`, `@@`, `\\` or a space, as in a unified diff. */
  lines: string[];
  before: State;
  after: State;
}

/** A content, and what may be shown of it. */
interface Side<T> {
  real: T;
  shown: T;
}

function textLines(before: Side<string>, after: Side<string>): string[] {
  const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));
  const [old, fresh] = [linesOf(before.shown), linesOf(after.shown)];
  const replaced = {
    oldStart: 1,
    oldLines: old.length,
    newStart: 1,
    newLines: fresh.length,
    lines: [...old.map(() => '-'), ...fresh.map(() => '+')],
  };
  const patch =
    before.real && after.real
      ? structuredPatch('', '', before.real, after.real, '', '', { context: 3, maxEditLength: MAX_EDITS })
      : undefined;
  return (patch?.hunks ?? [replaced]).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let [oldIndex, newIndex] = [oldStart - 1, newStart - 1];
    const shown = lines.map((line) => {
      if (line.startsWith('\\')) return line;
      if (line.startsWith('-')) return `-${old[oldIndex++] ?? ''}`;
      if (line.startsWith(' ')) oldIndex += 1;
      return `${line[0]}${fresh[newIndex++] ?? ''}`;
    });
    const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
    return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...shown];
  });
}

function fieldLines(before: Side<unknown>, after: Side<unknown>, path = ''): string[] {
  const sides = [before, after];
  const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
  if (sides.every(({ real, shown }) => real === undefined || (isObject(real) && isObject(shown)))) {
    const inner = ({ real, shown }: Side<unknown>, name: string): Side<unknown> => ({
      real: objectOf(real)[name],
      shown: objectOf(shown)[name],
    });
    const names = changedFields(objectOf(before.real), objectOf(after.real));
    if (names.length > 0)
      return names.flatMap((name) =>
        fieldLines(inner(before, name), inner(after, name), path ? `${path}.${name}` : name),
      );
  }
  return sides.flatMap(({ real, shown }, index) =>
    real === undefined
      ? []
      : `${'-+'[index]}${path ? `${path}: ` : ''}${shown === HIDDEN ? HIDDEN : JSON.stringify(shown)}`,
  );
}

async function linesOf(
  { url, before, after, document }: Item,
  { contents, secrets, mask }: DiffOptions,
): Promise<string[]> {
  const states = [before, after];
  if (!states.some(isContent)) return [after ? '+(a folder)' : '-(a folder)'];
  const isAtHand = (state: State): boolean =>
    !isContent(state) || (contents.locations.get(state)?.size ?? Infinity) <= (document ? 16 : 1) * MIB;
  if (!states.every(isAtHand)) return [' (an archive or a file of more than 1 MiB, which is not compared)'];
  const real = await Promise.all(
    states.map(async (state) => (isContent(state) ? contents.read(state) : Buffer.alloc(0))),
  );
  if (real.some((bytes) => bytes.includes(0)))
    return [` (binary: ${real[0]?.length} bytes before, ${real[1]?.length} after)`];
  const masked = mask
    ? await Promise.all(real.map(async (bytes) => (bytes.length > 0 ? mask(bytes, url) : bytes))).catch(
        () => undefined,
      )
    : real;
  if (!masked) return [' (not shown: it may hold customer data, and cannot be masked)'];

  // Resource bundles are often Latin-1.
  const textOf = (bytes = Buffer.alloc(0) as Buffer): string =>
    bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
  const [old, fresh] = [0, 1].map((index) => ({
    real: textOf(real[index]),
    shown: textOf(masked[index]),
  })) as [Side<string>, Side<string>];
  if (!document) {
    const hide = (side: Side<string>): Side<string> => ({ ...side, shown: hideInText(side.shown, secrets) });
    return old.real || fresh.real
      ? textLines(hide(old), hide(fresh))
      : [after ? '+(an empty file)' : '-(an empty file)'];
  }
  const passwords = document.form === 'variable' ? ['value'] : document.passwords;
  const parse = (text: string): unknown => (text ? JSON.parse(text) : undefined);
  const hide = (side: Side<string>): Side<unknown> => ({
    real: parse(side.real),
    shown: hideInJson(parse(side.shown), secrets, passwords),
  });
  return fieldLines(hide(old), hide(fresh));
}

/** One diff for each resource that these writes changed. A folder gets one only where it is the whole change. */
export async function* diffsOf(
  writes: readonly Pick<Write, 'items'>[],
  options: DiffOptions,
): AsyncGenerator<Diff> {
  const items = netItems(writes.flatMap((write) => write.items));
  const withContent = items.filter(({ before, after }) => isContent(before) || isContent(after));
  for (const item of withContent.length > 0 ? withContent : items)
    yield { name: nameOf(item), lines: await linesOf(item, options), before: item.before, after: item.after };
}
