import { onTestFinished, vi } from 'vitest';
import { loadInstance } from '../../src/config/load.js';
import { workspace, writeFiles } from '../support/cli.js';

/** Makes a new project the working directory, with a home of its own and only these variables of ours. */
export function project(files = {}, { env = {}, home = {} } = {}) {
  const space = workspace(files);
  writeFiles(space.home, home);
  const before = process.cwd();
  process.chdir(space.project);
  const inherited = Object.keys(process.env).filter((name) => /^(SFCC|MRT|B2C|XDG)_/.test(name));
  for (const name of inherited) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: space.home, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
  });
  return space;
}

export const warnings = (options) => loadInstance(options).warnings.join('\n');

/** The message and hint of the usage error that loading ends in. */
export function fault(options) {
  try {
    loadInstance(options);
  } catch (error) {
    if (error.exitCode === 2) return `${error.message} ${error.hint}`;
    throw error;
  }
  throw new Error('The configuration was accepted.');
}
