// Which files a sandbox must not read, and which it must not write. Every sandbox and the upload go by these names.

/** Only these mark a variant of `dw.js` or `x.env`, as source files have such names too: dw-mock.js, webpack.env.js. */
const STAGE = '(local|dev(elopment)?|sandbox|sbx|qa|uat|stag(e|ing)|stg|prod(uction)?|prd|live)\\d*';
const CONFIGURATION = [
  /^(.*[\W_])?dw([^a-z].*)?\.json/i,
  new RegExp(`^\\.?dw([._-]${STAGE})?\\.[cm]?js$|\\.env\\.${STAGE}$`, 'i'),
  /^\.+(env|mobify)|\.env$/i,
  /^\.?auth-sessions\.json$/i,
];
const KEYS = [
  /^(?!cacert\.pem$).*\.(p12|pfx|jks|keystore|pem|key|ppk)$/i,
  /^\.?id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?$/i,
  /^[._]*(netrc|pypirc)$|^\.+(git-credentials|ssh)$/i,
];
/** Package managers' settings, which are shown without their logins. A copy of one is hidden whole. */
export const NPM_CONFIGS = ['.npmrc', '.yarnrc.yml'];
/** Every name above has one of these in it. Most files need no closer look. */
const MAY_MATCH = /dw|id_|auth-s|(net|pypi|npm|yarn)rc|\.(env|mobify|git-c|ssh|p12|pfx|jks|key|pem|ppk)/i;

/** What programs add to the name of a copy, a backup or a file that is being edited. */
const COPY_MARKS = [
  // Emacs, macOS on foreign disks, Office and older Explorer: #dw.js#, .#dw.js, ._dw.js, ~$dw.js, Copy of dw.js
  /^(\.?#|\._|~\$?|copy (\(\d+\) )?of )/i,
  // Editors, merge tools and unfinished downloads: dw.js~, dw.js.bak, .dw.js.swp, dw.js.crdownload
  /([~#]|\.~\d+~|___jb_\w+|[._-](bak|backup|old|orig|save|sw[m-p]|un~|te?mp|txt|crswap|(cr)?download|part|\d+))$/i,
  // File managers in any language, and browsers: dw copy 2.js, dw - Kopie.js, dw (1).js, dw(1).js, dw-1.js
  /( [^.]*|\(\d+\)|[._-](copy|old|bak|backup)\d*|[-_]\d+)(?=\.\w+$|$)/i,
];

/** The name, and the names of what it may be a copy of. */
function* originals(name: string): Generator<string> {
  for (let rest: string | undefined = name; rest;) {
    yield rest;
    const current: string = rest;
    const mark = COPY_MARKS.find((pattern) => pattern.test(current));
    rest = mark && current.replace(mark, '');
  }
}

/** What a file's name alone says about it. */
export function kindByName(name: string): 'configuration' | 'key' | undefined {
  if (!MAY_MATCH.test(name)) return undefined;
  for (const original of originals(name)) {
    if (CONFIGURATION.some((pattern) => pattern.test(original))) return 'configuration';
    if (KEYS.some((pattern) => pattern.test(original))) return 'key';
    if (original !== name && NPM_CONFIGS.includes(original.replace(/^\.+/, '.').toLowerCase())) return 'key';
  }
  return undefined;
}

/** Such files belong in git, and are shown as git has them. */
export function isSample(name: string): boolean {
  return /\.(example|sample|template|default|dist)\b|^\.envrc$/i.test(name);
}

/** What an editor, an agent or a shell acts on when it opens the project. A sandbox cannot create these folders. */
export const RESERVED_FOLDERS = '.vscode .idea .zed .cursor .claude .codex .gemini .openshell'.split(' ');
/** The same as files. Nothing harmless can hold their place, so a new one is set aside. */
export const RESERVED_FILES = ['.mcp.json', '.envrc'];

const HOOK_SETTINGS =
  '.husky .githooks .pre-commit-config.yaml lefthook.yml .devcontainer .windsurf opencode.json mise.toml .mise.toml mise.local.toml .mise.local.toml'.split(
    ' ',
  );

const SETTINGS = [...RESERVED_FOLDERS, ...RESERVED_FILES, ...HOOK_SETTINGS].join('|').replaceAll('.', '\\.');
const RUNS_ON_HOST = new RegExp(`^(${SETTINGS})$|\\.code-workspace$`, 'i');

export function runsOnHost(name: string): boolean {
  return RUNS_ON_HOST.test(name);
}

/** For a project that holds the user's home: folders that a sandbox cannot create, and files that it must not. */
export const RESERVED_IN_HOME = ['.ssh', '.config', '.local'];
export const START_UP_FILES =
  '.profile .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshenv .zshrc .zprofile .zlogin .gitconfig .npmrc'.split(
    ' ',
  );

/** Other people's packages, which are too many to search on every start. */
export const NOT_SEARCHED = ['node_modules', 'site-packages'];

/** Changes whenever a name above does, so that no search under other rules is used again. */
export const NAME_RULES = [
  CONFIGURATION,
  KEYS,
  MAY_MATCH,
  COPY_MARKS,
  RUNS_ON_HOST,
  NOT_SEARCHED,
  NPM_CONFIGS,
].join();

/** A git, npm or Yarn configuration without its logins. One that only names a variable, as `${NPM_TOKEN}`, stays. */
export function withoutLogins(text: string): string {
  return text
    .replace(/(https?:\/\/|socks\w*:\/\/|proxy\s*=\s*"?)[^\s/]+@/gi, '$1')
    .replace(
      /^.*(\bextraheader|token|_auth|password|\b(smtp)?pass|secret)\s*=(?!\s*"?\$\{\w+\}"?\s*$).*$/gim,
      '',
    )
    .replace(/^([ \t]*npmAuth(Token|Ident):)(?![ \t]*["']?\$\{[\w:-]+\}["']?\s*$).*$/gm, "$1 ''");
}
