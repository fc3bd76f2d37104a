import type { Backend } from '../../sandbox/backend.js';
import { traces } from './known.js';
import { removal } from './removal.js';
import { status } from './status.js';

export const openshell: Backend = { traces, status, removal };
