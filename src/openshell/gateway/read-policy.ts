// The policy that a gateway holds for a sandbox, and whether the sandbox runs on it.
import { UsageError } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import { readPolicy } from '../../policy/openshell/parse/parse.js';
import type { OpenShell, Sandbox } from './client.js';

export interface StoredPolicy {
  /** Unset if it cannot be read. */
  policy?: PolicyDocument;
  /** Set if the sandbox has not loaded it. It then blocks all traffic, or still runs on an earlier one. */
  unloaded?: 'failed' | 'pending';
}

interface Answer {
  version?: number;
  status?: string;
  policy?: unknown;
}

/** An empty one differs from none: it leaves out the working directory. */
const FILES = 'filesystem_policy';
/** Inside these, an empty value has a meaning. */
const VERBATIM = ['query', 'params', 'mcp'];

/** Leaves out the fields that only spell a default, so that one which a later release adds does no harm. */
function withoutDefaults(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutDefaults);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, given]) => {
      const field = VERBATIM.includes(key) ? given : withoutDefaults(given);
      const isEmpty =
        !field || (typeof field === 'object' && key !== FILES && Object.keys(field).length === 0);
      return isEmpty ? [] : [[key, field]];
    }),
  );
}

function documentOf(policy: unknown): PolicyDocument | undefined {
  try {
    return readPolicy(JSON.stringify(withoutDefaults(policy ?? null)), 'The live policy').document;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** `policy get` calls the newest revision "effective" whatever became of it. Only `--rev` tells. */
async function loadStatus(client: OpenShell, sandbox: Sandbox, answer: Answer): Promise<string | undefined> {
  const { name, current_policy_version: loaded } = sandbox;
  const { status, version = 0 } = answer;
  if (status !== 'effective' || !loaded || loaded >= version) return status;
  return (await client.json<Answer>('policy', 'get', name, '--rev', String(version))).status;
}

export async function storedPolicy(client: OpenShell, sandbox: Sandbox): Promise<StoredPolicy> {
  const answer = await client.json<Answer>('policy', 'get', sandbox.name, '--base');
  const status = sandbox.phase === 'Ready' ? (await loadStatus(client, sandbox, answer))?.toLowerCase() : '';
  return {
    policy: documentOf(answer.policy),
    unloaded: status === 'failed' || status === 'pending' ? status : undefined,
  };
}

export function describeUnloaded(unloaded: 'failed' | 'pending'): string {
  return unloaded === 'failed'
    ? 'could not load its policy, and may block all traffic'
    : 'has not loaded its policy yet, and still runs on an earlier one';
}
