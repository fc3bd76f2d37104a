// Git's settings as data. Git itself reads and writes the files.
import { resolve } from 'node:path';
import { runGit } from '../../base/host/git.js';
import { realPath } from '../../base/host/paths.js';
import { targetOf, workTreeOf } from '../folders/git.js';

/** The values of each key. In a list of changes, no values means that the key was removed. */
export type Settings = Map<string, string[]>;

const BRANCH_OPTIONS = 'merge|rebase|description|vscode-merge-base|gh-merge-base';
/** Keys that hold no secret, name no program and lead nowhere. */
const PREFERENCE = new RegExp(
  `^(${[
    '(user|author|committer)\\.(name|email|useconfigonly)',
    'core\\.(autocrlf|eol|safecrlf|filemode|ignorecase|quotepath|whitespace|commentchar|abbrev)',
    `branch\\.(sort|autosetup(merge|rebase)|.+\\.(${BRANCH_OPTIONS}))`,
    'remote\\..+\\.(fetch|tagopt|prune)',
    'submodule\\.(recurse|active|.+\\.(active|branch|ignore))',
    'init\\.defaultbranch|tag\\.sort|commit\\.(verbose|cleanup)|pull\\.(rebase|ff)|fetch\\.prune(tags)?',
    'push\\.(default|autosetupremote|followtags)|merge\\.(conflictstyle|ff|autostash|log)',
    'diff\\.(algorithm|renames|colormoved|context|mnemonicprefix|noprefix)',
    // The format of a rebase's steps can add one that runs a command.
    'rebase\\.(?!instructionformat$).+',
    '(color|advice|rerere|status|stash|column)\\..+|log\\.(date|decorate|follow)',
  ].join('|')})$`,
);
const NAMES_A_REMOTE = /^(branch\..+\.(push)?remote|remote\.pushdefault)$/;
const NETWORK_URL = /^((https?|ssh|git):\/\/\w|([\w.-]+@)?\w[\w.-]*:(?!:|\/\/)\S)\S*$/;

export const isPreference = (key: string): boolean => PREFERENCE.test(key);
export const isRemoteUrl = (key: string): boolean => /^remote\..+\.(push)?url$/.test(key);

/** What tells a harmless remote from one that is not. */
export interface Surroundings {
  settings: Settings;
  /** The settings before the change. */
  old: Settings;
  gitFolder: string;
  /** Repositories whose hooks are out of the command's reach. A push to any other folder could run its hooks. */
  gitFolders: readonly string[];
}

function isSafeUrl(value: string, { gitFolder, gitFolders }: Surroundings): boolean {
  const path = resolve(workTreeOf(gitFolder), value);
  const isPlainPath = !value.split('/').includes('..') && !/^~|:/.test(value) && realPath(path) === path;
  return NETWORK_URL.test(value) || (isPlainPath && gitFolders.includes(path));
}

/** Whether git on the host would start no program for this setting. Without a value, whether it may be removed. */
export function isHarmless(key: string, value: string | undefined, surroundings: Surroundings): boolean {
  const { settings, old, gitFolder } = surroundings;
  if (key === 'core.worktree') {
    // A submodule names its folder, which names the submodule in return.
    const pointsBack = value === undefined || targetOf(`${gitFolder}/${value}/.git`) === gitFolder;
    return gitFolder.includes('/modules/') && pointsBack && !settings.has('core.hookspath');
  }
  // As in .gitmodules, which the command can write anyway.
  if (/^submodule\..+\.url$/.test(key)) return !/^-|::/.test(value ?? '');
  if (!NAMES_A_REMOTE.test(key) && !isRemoteUrl(key)) return isPreference(key);
  if (value === undefined) return true;
  // Git takes the name of a remote that it does not know for a folder.
  const urlKey = `remote.${value}.url`;
  const keepsUrl = settings.get(urlKey)?.every((url) => old.has(urlKey) || isSafeUrl(url, surroundings));
  const isKnownRemote = !isRemoteUrl(key) && (value === '.' || Boolean(keepsUrl));
  return isKnownRemote || isSafeUrl(value, surroundings);
}

function collect(entries: readonly string[]): Settings {
  const settings: Settings = new Map();
  for (const entry of entries.filter(Boolean)) {
    const [key = '', ...lines] = entry.split('\n');
    settings.set(key, [...(settings.get(key) ?? []), lines.length > 0 ? lines.join('\n') : 'true']);
  }
  return settings;
}

/** The settings in a text, without what it includes. `undefined` if git cannot read it. */
export async function settingsIn(text: string): Promise<Settings | undefined> {
  const { exitCode, stdout } = await runGit('/', ['config', '--file', '-', '--no-includes', '--list', '-z'], {
    input: text,
  });
  return exitCode === 0 ? collect(stdout.split('\0')) : undefined;
}

/** The user's and the system's settings, with what they include for this folder. */
export async function usersSettings(folder: string): Promise<Settings> {
  const fields = (await runGit(folder, ['config', '--list', '-z', '--show-scope'])).stdout.split('\0');
  return collect(
    fields.filter(
      (_, index) => index % 2 === 1 && !/^(local|worktree|command)$/.test(fields[index - 1] ?? ''),
    ),
  );
}

export function changesBetween(before: Settings, after: Settings): Settings {
  const keys = [...new Set([...before.keys(), ...after.keys()])];
  const differs = (key: string): boolean =>
    JSON.stringify(before.get(key)) !== JSON.stringify(after.get(key));
  return new Map(keys.filter(differs).map((key) => [key, after.get(key) ?? []]));
}

/** Gives the keys that git could not write. */
export async function applyChanges(file: string, changes: Settings): Promise<string[]> {
  const failed: string[] = [];
  for (const [key, values] of changes) {
    const edit = (action: string, ...value: string[]): ReturnType<typeof runGit> =>
      runGit('/', ['config', '--file', file, action, '--', key, ...value]);
    if (values.length === 0) await edit('--unset-all');
    for (const [index, value] of values.entries())
      if ((await edit(index === 0 ? '--replace-all' : '--add', value)).exitCode !== 0) failed.push(key);
  }
  return failed;
}

export function settingsText(settings: Settings): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const lines = [...settings].flatMap(([key, values]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    const heading = subsection === undefined ? `[${section}]` : `[${section} ${quoted(subsection)}]`;
    return [heading, ...values.map((value) => `\t${name} = ${quoted(value)}`)];
  });
  return `${lines.join('\n')}\n`;
}
