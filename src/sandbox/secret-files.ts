// Which files of a project a sandbox must not read, and which it must not write.

const CONFIGURATION =
  /^(\.?dw([._-].*)?\.json.*|\.env.*|\.mobify.*|\.netrc|\.git-credentials|auth-sessions\.json)$/i;
const KEYS = /^(?!cacert\.pem$).*\.(p12|pfx|jks|keystore|pem|key)$|^id_(rsa|ecdsa|ed25519)$/i;

export function holdsSecrets(name: string): boolean {
  return CONFIGURATION.test(name) || KEYS.test(name);
}

/** Such files are hidden like the rest, but belong in git. */
export function isSample(name: string): boolean {
  return /\.(example|sample|template|default|dist)\b|^\.envrc$/i.test(name);
}

/** What an editor, an agent or a shell acts on when it opens the project. A sandbox cannot even create these. */
export const RESERVED = '.vscode .idea .zed .cursor .claude .codex .gemini .mcp.json .envrc .openshell'.split(
  ' ',
);

const HOOK_SETTINGS =
  '.husky .githooks .pre-commit-config.yaml lefthook.yml .devcontainer .windsurf opencode.json'.split(' ');

export function runsOnHost(name: string): boolean {
  const lower = name.toLowerCase();
  return RESERVED.includes(lower) || HOOK_SETTINGS.includes(lower) || lower.endsWith('.code-workspace');
}

/** For a project that holds the user's home: folders that a sandbox cannot create, and files that it must not. */
export const RESERVED_IN_HOME = ['.ssh', '.config', '.local'];
export const START_UP_FILES =
  '.profile .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshenv .zshrc .zprofile .zlogin .gitconfig .npmrc'.split(
    ' ',
  );

/** Other people's packages, which are too many to search on every start. */
export const NOT_SEARCHED = ['node_modules', 'site-packages'];

/** A git or npm configuration without its logins. */
export function withoutLogins(text: string): string {
  return text
    .replace(/(https?:\/\/)[^\s/]+@/gi, '$1')
    .replace(/^.*(\bextraheader|_authToken|_auth|_password)\s*=.*$/gim, '');
}
