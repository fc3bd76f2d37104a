import { UsageError } from '../base/errors.js';

const DAY = 86_400_000;
const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY, w: 7 * DAY };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/;

/** Whether a number of milliseconds is a time between 1970 and 9999. */
export function isTime(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && value < 253_402_300_800_000;
}

/** `2026-10-26 09:00:01`, in UTC. */
export function formatTime(ms: number): string {
  return new Date(ms).toISOString().slice(0, 19).replace('T', ' ');
}

/** Reads an age, an ISO date or time (UTC unless it names a zone) or Unix time. `--until DAY` includes that day. */
export function parseTime(text: string, flag: '--since' | '--until', now = Date.now()): number {
  const trimmed = text.trim();
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(trimmed) ?? [];
  if (amount) return now - Number(amount) * (UNITS[unit] ?? 0);
  if (/^\d{13}$/.test(trimmed)) return Number(trimmed);
  if (/^\d{10}(\.\d+)?$/.test(trimmed)) return Math.round(Number(trimmed) * 1000);

  const [, day = '', time, zone = 'Z'] = DATE.exec(trimmed.toUpperCase()) ?? [];
  const ms = Date.parse(`${day}T${time ?? '00:00'}${zone.replace('UTC', 'Z')}`);
  if (day && isTime(ms) && formatTime(Date.parse(day)).startsWith(day)) {
    return flag === '--until' && !time ? ms + DAY - 1 : ms;
  }
  throw new UsageError(
    `${flag}: "${text}" is not a time.`,
    'Give an age (90s, 30m, 12h, 7d, 4w), a date (2026-10-26) or a time (2026-10-26T09:00:00Z).',
  );
}
