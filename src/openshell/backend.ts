import type { Backend } from '../sandbox/backend.js';
import { traces } from './status/known.js';
import { removal } from './status/removal.js';
import { status } from './status/status.js';

export const openshell: Backend = {
  start: async (...args) => (await import('./run/run.js')).start(...args),
  traces,
  status,
  removal,
};
