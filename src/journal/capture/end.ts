import { unlessThrown } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { type Facts, type Write, isRefusal, isSuccess } from '../model.js';
import type { RunWriter } from '../store/writer.js';
import type { Captured } from './capture.js';

/** After a gateway's error, such as 504, the instance may still be at work, and a read would tell nothing. */
const FAILED_MIDWAY = [207, 500, 507];

export type Result = { status: number; reply: () => Promise<JsonObject> } | 'unsent' | 'unanswered';

function outcomeOf(result: Result): Write['outcome'] {
  if (typeof result === 'string') return result === 'unsent' ? 'none' : 'unknown';
  if (isRefusal(result.status)) return 'none';
  return isSuccess(result.status) && !FAILED_MIDWAY.includes(result.status) ? 'done' : 'unknown';
}

async function factsAfter(result: Result, captured: Captured): Promise<Partial<Facts> | undefined> {
  if (typeof result === 'string') return captured.sent?.();
  if (outcomeOf(result) === 'done') return captured.settle?.(result.reply);
  return FAILED_MIDWAY.includes(result.status) ? captured.salvage?.() : captured.sent?.();
}

/** Notes how a write ended. If any of this fails, it stays in the journal as it was expected to go. */
export async function end(
  writer: RunWriter,
  number: number,
  result: Result,
  captured: Captured,
): Promise<void> {
  let facts: Partial<Facts> | undefined;
  try {
    facts = await factsAfter(result, captured);
    writer.contents.save();
  } catch {
    facts = undefined;
  }
  const status = typeof result === 'string' ? undefined : result.status;
  unlessThrown(() => writer.add({ answer: { ...facts, number, outcome: outcomeOf(result), status } }));
}
