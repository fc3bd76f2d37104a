import { structuredPatch } from 'diff';
import type { Change } from './fetch.js';
import { type Version, isBinary } from './version.js';

/** Two files can be made to take very long to compare. They are then shown whole. */
const PATIENCE_MS = 2000;
const MODES: Partial<Record<Version['kind'], string>> = { file: '100644', program: '100755', link: '120000' };

const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;

function wholeHunk(before: string, after: string): string[] {
  const [removed, added] = [before, after].map((text) =>
    text === '' ? [] : text.replace(/\n$/, '').split('\n'),
  ) as [string[], string[]];
  return [
    `@@ -${range(1, removed.length)} +${range(1, added.length)} @@`,
    ...removed.map((line) => `-${line}`),
    ...added.map((line) => `+${line}`),
  ];
}

function hunks(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: PATIENCE_MS });
  if (!patch) return wholeHunk(before, after);
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
}

function modeLines({ uploaded, inside }: Change): string[] {
  const [before, after] = [MODES[uploaded.kind], MODES[inside.kind]];
  if (before === after) return [];
  if (before && after) return [`old mode ${before}`, `new mode ${after}`];
  return [after ? `new file mode ${after}` : `deleted file mode ${before}`];
}

/** A change as the lines that `git diff` would print. They are not yet safe for a terminal. */
export function patchOf(change: Change): string[] {
  const { path, uploaded, inside } = change;
  if (inside.kind === 'large' || inside.kind === 'other') return [];
  const header = [`diff --git a/${path} b/${path}`, ...modeLines(change)];
  if (uploaded.bytes.equals(inside.bytes)) return header;
  const from = uploaded.kind === 'deleted' ? '/dev/null' : `a/${path}`;
  const to = inside.kind === 'deleted' ? '/dev/null' : `b/${path}`;
  if (isBinary(uploaded) || isBinary(inside)) return [...header, `Binary files ${from} and ${to} differ`];
  return [
    ...header,
    `--- ${from}`,
    `+++ ${to}`,
    ...hunks(uploaded.bytes.toString(), inside.bytes.toString()),
  ];
}
