import { symlinkSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../../src/base/host/programs.js';
import { WEBDAV_ONLY, project } from '../openshell/project.js';

export const entry = (name, more) => ({
  ...WEBDAV_ONLY,
  name,
  hostname: `${name}.shop.example.com`,
  ...more,
});

/** A project with an empty gateway. `agent(exitCode, ...args)` runs a command that must end so and show no secret. */
export function managed(dwJson = WEBDAV_ONLY, name) {
  const space = project(dwJson, name);
  const agent = async (exitCode, ...args) => {
    space.gateway.forgetCalls();
    const result = await space.b2c(['agent', ...args], { stdin: 'ignore' });
    expect(result.exitCode, result.stdout + result.stderr).toBe(exitCode);
    expect(result.stdout + result.stderr).not.toContain('s3cr3t');
    return { ...result, changes: space.gateway.changes() };
  };
  return {
    ...space,
    agent,
    json: async (exitCode, ...args) => JSON.parse((await agent(exitCode, ...args, '--json')).stdout),
    /** Leaves only these programs of the machine on the PATH, and the stand-ins if `withStandIns`. */
    onlyPrograms(programs, withStandIns = false) {
      const bin = join(space.root, `bin-${programs.length}-${withStandIns}`);
      mkdirSync(bin);
      for (const program of programs) symlinkSync(findProgram(program), join(bin, program));
      space.env.PATH = withStandIns ? `${join(space.gateway.store.folder, 'bin')}:${bin}` : bin;
    },
  };
}

export const EMBEDDED_NEEDS = ['bwrap', 'socat', 'setsid', 'script', 'perl'];
