import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Failure, UsageError, codeOf, messageOf, unlessThrown } from '../errors.js';
import { type JsonObject, isObject, parseJson } from '../json.js';

export const MIB = 1024 * 1024;

/** Reads a UTF-8 file, without its BOM. A file that does not exist gives `undefined`. */
export function readTextIfExists(file: string, limit = 4 * MIB): string | undefined {
  try {
    if (statSync(file).size > limit)
      throw new UsageError(`${file} is larger than the limit of ${limit / MIB} MiB.`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const code = codeOf(error);
    if (code === 'ENOENT') return undefined;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new UsageError(`${file} is not UTF-8 text.`, 'Save it again with the encoding UTF-8.');
    }
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

export function readText(file: string, limit?: number): string {
  const text = readTextIfExists(file, limit);
  if (text === undefined) throw new UsageError(`${file} does not exist.`);
  return text;
}

/** Replaces a file in one step: a reader sees the old content or the new, and a link in its place is not followed. */
export function writeAtomic(file: string, content: string | Uint8Array, mode = 0o644): void {
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    rmSync(temporary, { force: true });
    writeFileSync(temporary, content, { mode, flag: 'wx' });
    renameSync(temporary, file);
  } catch (error) {
    unlessThrown(() => rmSync(temporary));
    throw new Failure(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** Reads a file that must hold one JSON object. */
export function readJsonObject(file: string, limit?: number): JsonObject {
  const value = parseJson(readText(file, limit), file);
  if (isObject(value)) return value;
  throw new UsageError(`${file} does not hold a JSON object.`, 'It must start with { and end with }.');
}
