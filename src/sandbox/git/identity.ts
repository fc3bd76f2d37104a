import { dirname } from 'node:path';
import { runGit } from '../../base/host/git.js';
import { entryAt } from '../../base/host/paths.js';

/**
 * A git configuration with the name and address that the user commits under in this folder, and nothing else:
 * the user's own configuration can hold tokens. Gives `undefined` without git or an identity.
 */
export async function gitIdentity(path: string): Promise<string | undefined> {
  const folder = entryAt(path)?.isDirectory() ? path : dirname(path);
  const args = ['config', '--null', '--get-regexp', '^user\\.(name|email)$'];
  const { stdout = '' } = (await runGit(folder, args).catch(() => undefined)) ?? {};
  const settings = new Map(
    [...stdout.matchAll(/user\.(\w+)\n([^\0]*)\0/g)].map(([, key, value]) => [key, value]),
  );
  const lines = [...settings].map(
    ([key, value]) => `\t${key} = ${JSON.stringify(value?.replace(/\p{Cc}/gu, ' '))}\n`,
  );
  return lines.length > 0 ? `[user]\n${lines.join('')}` : undefined;
}
