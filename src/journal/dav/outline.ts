// An outline stands for a file's state before its bytes can be known. It is replaced once the write has ended, so it
// stays in the journal only after a crash.

export const fileOutline = (size: number): string => `file of ${size} bytes`;

/** Takes the size of each file in the archive. */
export function archiveOutline(sizes: readonly number[]): string {
  return `archive of ${sizes.length} files and ${sizes.reduce((sum, size) => sum + size, 0)} bytes`;
}

export const isArchiveOutline = (state: string | null): boolean => state?.startsWith('archive of ') ?? false;
