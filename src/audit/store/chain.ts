// The stored format, as pure functions: how an entry is sealed to the one before, and how the head is signed.
import { type Hmac, createHmac } from 'node:crypto';
import type { AuditEvent } from '../entry.js';

export const FORMAT = 1;

/** A place in the chain: an entry's number and its MAC. */
export interface Link {
  seq: number;
  mac: string;
}

/** The last entry that was acknowledged, and the size of the log with it. */
export interface Head extends Link {
  size: number;
}

/** What the first entry follows. */
export const ORIGIN: Link = { seq: 0, mac: '0'.repeat(64) };
/** What an entry follows if its writer found no head. Such an entry never verifies, so the loss stays visible. */
export const HEAD_LOST: Link = { seq: 0, mac: 'f'.repeat(64) };

const MAC_KEY = ',"mac":"';
const SEAL_LENGTH = MAC_KEY.length + 64 + '"}'.length;
/** Heads have one length, so that each replaces the last in place, in one write and even on a full disk. */
const HEAD_LENGTH = 256;

function sign(key: Buffer, text: string, encoding: 'utf8' | 'latin1' = 'utf8'): string {
  return createHmac('sha256', key).update(text, encoding).digest('hex');
}

/** How the line of an entry begins. */
export function lineStart(seq: number): string {
  return `{"v":${FORMAT},"seq":${seq},`;
}

/** The part of `seal` that does not depend on the event, and so can be done ahead. It serves one entry. */
export function beginSeal(key: Buffer, previous: Link): Hmac {
  return createHmac('sha256', key).update(previous.mac);
}

/** The line that stores an event after `previous`, without its line break. */
export function seal(
  key: Buffer,
  previous: Link,
  event: AuditEvent,
  begun = beginSeal(key, previous),
): Link & { line: string } {
  const seq = previous.seq + 1;
  // The keys stand in their stored order. Spreading them would take as long as the MAC.
  const body = JSON.stringify({
    v: FORMAT,
    seq,
    timestamp_ms: event.timestamp_ms,
    source: event.source,
    actor: event.actor,
    action: event.action,
    params_json: event.params_json,
    duration_ms: event.duration_ms,
    outcome: event.outcome,
    outcome_detail: event.outcome_detail,
    run: event.run,
    person: event.person,
    status: event.status,
  }).slice(0, -1);
  const mac = begun.update(body).digest('hex');
  return { seq, mac, line: `${body}${MAC_KEY}${mac}"}` };
}

/** The link of a line, if that is the very line that was sealed after `previous`. It has one character per byte. */
export function follow(key: Buffer, previous: Link, line: string): Link | undefined {
  const mac = sign(key, previous.mac + line.slice(0, -SEAL_LENGTH), 'latin1');
  return line.slice(-SEAL_LENGTH) === `${MAC_KEY}${mac}"}` ? { seq: previous.seq + 1, mac } : undefined;
}

/** Whether a sealed line is that of a request whose status lies beside the log. */
export function hasStatus(line: string): boolean {
  return line.endsWith(',"status":null', line.length - SEAL_LENGTH);
}

/** Whether a last line without a line break can be what a killed writer left: less than a whole entry. */
export function isTorn(line: string): boolean {
  if (/,"mac":"[^"]*"\}\s*$/.test(line.slice(-2 * SEAL_LENGTH))) return false;
  // No part of an entry is JSON. A line that is would be listed as an entry, although nothing vouches for it.
  try {
    JSON.parse(line);
    return false;
  } catch {
    return true;
  }
}

export function formatHead(key: Buffer, { seq, mac, size }: Head): string {
  const signature = sign(key, `head ${FORMAT} ${seq} ${mac} ${size}`);
  return `${JSON.stringify({ v: FORMAT, seq, mac, size, signature }).padEnd(HEAD_LENGTH - 1)}\n`;
}

/** Gives `undefined` unless this key signed this very text. */
export function parseHead(key: Buffer, text: string): Head | undefined {
  const [, seq, mac = '', size] = /"seq":(\d+),"mac":"(\w+)","size":(\d+)/.exec(text) ?? [];
  const head = { seq: Number(seq), mac, size: Number(size) };
  return formatHead(key, head) === text ? head : undefined;
}
