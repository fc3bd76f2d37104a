// The variables that clients fill in: `${workspaceFolder}`, `${env:NAME}`, `${NAME:-default}` and the like.
// A wrapped entry keeps them. They are filled in here only to learn what a value means.
import { homedir } from 'node:os';
import { basename } from 'node:path';

function valueOf(name: string, workspace: string | undefined): string | undefined {
  if (/^(workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR|(env:)?PWD)$/.test(name)) return workspace;
  if (name === 'workspaceFolderBasename') return workspace && basename(workspace);
  if (name === 'userHome') return homedir();
  if (name === 'pathSeparator' || name === '/') return '/';
  return process.env[name.replace(/^env:/, '')] || undefined;
}

/** What only the client knows, such as `${input:token}`, stays as it is. */
export function expand(text: string, workspace: string | undefined): string {
  return text.replace(
    /\$\{([^}]+?)(?::-([^}]*))?\}/g,
    (whole, name: string, fallback?: string) => valueOf(name, workspace) ?? fallback ?? whole,
  );
}

export const hasVariable = (text: string): boolean => text.includes('${');
