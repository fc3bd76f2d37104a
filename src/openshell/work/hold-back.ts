// Which of a sandbox's changes stay out of the project. This file only decides.
import { isDeepStrictEqual } from 'node:util';
import { unlessThrown } from '../../base/errors.js';
import { NOT_SEARCHED, kindByName, runsOnHost } from '../../sandbox/secret-files.js';
import type { Change } from './fetch.js';
import type { Version } from './version.js';

export const HOLDS = {
  path: 'is no plain path in the project',
  link: 'is a link, or lies behind one',
  special: 'is too large, or no regular file',
  blocked: 'has a file or folder in its way here',
  private: 'was left out of the upload',
  runs: 'could run on this machine unasked',
  redirects: 'could send a secret elsewhere',
  unignores: 'could let git take files that it ignores now',
} as const;
export type Hold = keyof typeof HOLDS;

/** A person who has read the change can overrule these with `--include`. */
export const OVERRULABLE: readonly Hold[] = ['runs', 'redirects', 'unignores'];

/** What the project has at a change's path, and what its git settings name. */
export interface Surroundings {
  kindAt(path: string): 'folder' | 'file' | 'link' | undefined;
  /** Whether an upload would leave it out now. */
  isLeftOut(path: string): boolean;
  /** Whether it is in a hook folder, or is a file that git's settings include. */
  isReadByGit(path: string): boolean;
  isGuardrails(path: string): boolean;
  /** The paths that lead to it through a link of the project, as `.envrc` may lead to `tools/env.sh`. */
  otherNames(path: string): string[];
}

const TOOL_SETTINGS = [
  // Package and version managers
  /^\.(npmrc|yarn(rc(\.yml)?)?|pnpmfile\.[cm]?js|pnp\.[cm]?js|mise|direnv|venv)$/,
  /^(pnpm-workspace\.yaml|bunfig\.toml|binding\.gyp)$/,
  // Git, and what its hooks read
  /^\.git(attributes|modules)$/,
  /^\.?(lefthook(-local)?|husky(rc|\.config)|simple-git-hooks|lintstagedrc|lint-staged\.config)(\.\w+)?$/,
  // CI services
  /^\.(github|gitlab-ci\.yml|circleci|buildkite|travis\.yml)$|^((bitbucket|azure)-pipelines\.yml|jenkinsfile)$/,
  // Code that an editor, an agent or a commit loads as a tool's settings
  /^(\.(eslint|prettier|stylelint|commitlint)rc|(eslint|prettier|stylelint|commitlint)\.config)\.[cm]?[jt]s$/,
  /^(\.opencode|opencode\.jsonc|\.nvim\.lua|\.exrc|\.dir-locals\.el)$/,
];
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare|dependencies)|prepublish)$/;
/** With these, a folder can pass for a repository, whose settings git then follows. */
const REPOSITORY_FILES = ['head', 'commondir'];

/** The name as a file system may take it, where case, invisible characters and a final dot make no difference. */
function folded(name: string): string {
  return name
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .toLowerCase()
    .replace(/[. ]+$/, '');
}

/** A test of whether a path is one of these, or lies below one, however it is spelt. */
export function belowAnyOf(paths: readonly string[]): (path: string) => boolean {
  const known = new Set(paths.map((path) => path.split('/').map(folded).join('/')));
  return (path) => {
    const names = path.split('/').map(folded);
    return names.some((_, index) => known.has(names.slice(0, index + 1).join('/')));
  };
}

export function namesThrough(links: readonly { path: string; target: string }[]): Surroundings['otherNames'] {
  const byTarget = new Map<string, string[]>();
  for (const { path, target } of links) {
    const key = target.split('/').map(folded).join('/');
    byTarget.set(key, [...(byTarget.get(key) ?? []), path]);
  }
  return (path) => {
    const names = path.split('/').map(folded);
    return names.flatMap((_, index) => {
      const leading = byTarget.get(names.slice(0, index + 1).join('/')) ?? [];
      return leading.map((link) => [link, ...names.slice(index + 1)].join('/'));
    });
  };
}

function isPlainPath(path: string): boolean {
  // Windows reads \ and : in a path, and knows a long name by a short one such as GIT~1.
  const isPlain = (name: string): boolean =>
    !['', '.git'].includes(folded(name)) &&
    !/[\p{Cc}\p{Bidi_Control}\\:]|^[^.]{1,6}~\d/u.test(name) &&
    Buffer.byteLength(name) <= 200;
  return path.length <= 1024 && path.split('/').every(isPlain);
}

function packageHold({ uploaded, inside }: Change): Hold | undefined {
  type Manifest = { b2c?: unknown; scripts?: object } & Record<string, unknown>;
  const read = ({ kind, bytes }: Version): Manifest | undefined =>
    kind === 'deleted' ? {} : unlessThrown(() => JSON.parse(new TextDecoder().decode(bytes)) as Manifest);
  const [before, after] = [read(uploaded) ?? {}, read(inside)];
  if (!after) return 'runs';
  if (!isDeepStrictEqual(before.b2c, after.b2c)) return 'redirects';
  const automatic = (manifest: Manifest): unknown => [
    Object.entries(manifest.scripts ?? {}).filter(([name]) => INSTALL_SCRIPT.test(name)),
    ['husky', 'simple-git-hooks', 'lint-staged', 'packageManager'].map((key) => manifest[key]),
  ];
  return isDeepStrictEqual(automatic(before), automatic(after)) ? undefined : 'runs';
}

function ignoresLess({ uploaded, inside }: Change): boolean {
  const [before, after] = [uploaded, inside].map(({ bytes }) => bytes.toString().split(/\r?\n/)) as [
    string[],
    string[],
  ];
  const [had, has] = [new Set(before), new Set(after)];
  const isPattern = (line: string): boolean => /^[^#!\s]/.test(line);
  return (
    before.some((line) => isPattern(line) && !has.has(line)) ||
    after.some((line) => line.startsWith('!') && !had.has(line))
  );
}

/** Why a change cannot be written at all. No flag overrules these. */
export function placeHold({ path, uploaded, inside }: Change, here: Surroundings): Hold | undefined {
  if (!isPlainPath(path)) return 'path';
  const names = path.split('/');
  const kinds = names.map((_, index) => here.kindAt(names.slice(0, index + 1).join('/')));
  if ([...kinds, uploaded.kind, inside.kind].includes('link')) return 'link';
  if ([uploaded.kind, inside.kind].some((kind) => kind === 'large' || kind === 'other')) return 'special';
  if (kinds.slice(0, -1).includes('file') || kinds.at(-1) === 'folder') return 'blocked';
  return here.isLeftOut(path) ? 'private' : undefined;
}

function nameHold(path: string, change: Change, here: Surroundings): Hold | undefined {
  const names = path.split('/').map(folded);
  const name = names.at(-1) ?? '';
  if (names.includes('.openshell') || names.some(kindByName) || here.isGuardrails(path)) return 'redirects';
  const isForTools = (each: string): boolean =>
    runsOnHost(each) || TOOL_SETTINGS.some((pattern) => pattern.test(each)) || NOT_SEARCHED.includes(each);
  if (names.some(isForTools) || REPOSITORY_FILES.includes(name) || here.isReadByGit(path)) return 'runs';
  if (name === 'package.json') return packageHold(change);
  return name === '.gitignore' && ignoresLess(change) ? 'unignores' : undefined;
}

/** Why a change is not applied, if it is not. */
export function holdBack(change: Change, here: Surroundings): Hold | undefined {
  return (
    placeHold(change, here) ??
    [change.path, ...here.otherNames(change.path)].map((path) => nameHold(path, change, here)).find(Boolean)
  );
}
