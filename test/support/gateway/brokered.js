import { PRELUDE } from '../sandbox.js';
import { gatewayProject } from './project.js';

/** A `gatewayProject` that is set up with the broker and these `flags`. `sh` runs a script as support/sandbox.js does. */
export async function brokered({ flags = [], ...options } = {}) {
  const project = await gatewayProject(options);
  await project.setup('--broker', ...flags);
  return { ...project, sh: (script, runOptions) => project.run(['sh', '-c', PRELUDE + script], runOptions) };
}
