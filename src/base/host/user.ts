import { userInfo } from 'node:os';
import { unlessThrown } from '../errors.js';

/** A container's user may have a number and no name. */
export function userName(): string {
  return process.env.USER || unlessThrown(() => userInfo().username) || String(process.getuid?.());
}
