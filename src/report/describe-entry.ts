import type { AuditEntry } from '../audit/entry.js';
import type { Target } from '../audit/target.js';
import { EFFECTS, type Effect } from '../catalog/effects.js';
import { describeRequest } from '../policy/explain/describe.js';

/** How each sandbox marks a request to the coding agent's model, which is a POST but changes nothing. */
const TO_THE_MODEL = /"policy":"b2c_agent_model"|"rule":"the coding agent's model"/;

/** The effect that the embedded sandbox recorded counts first: it saw the configuration and the headers too. */
export function describeEntry(entry: AuditEntry, target: Target): { service?: string; effect?: Effect } {
  const { host, port, method, path = '/' } = target;
  if (method === undefined) return {};
  if (TO_THE_MODEL.test(entry.params_json)) return { service: 'Model API', effect: 'read' };
  const { service, effect } = describeRequest({ host, port, method, path });
  const recorded = /"effect":"(\w+)"/.exec(entry.params_json)?.[1] ?? '';
  return { service, effect: Object.hasOwn(EFFECTS, recorded) ? (recorded as Effect) : effect };
}
