// Requests counted over time. Buckets widen as the log's span grows, so their number stays small.
import { formatTime } from '../audit/time.js';

const SECOND = 1000;
const MINUTE = 60_000;
const HOUR = 3_600_000;
const DAY = 86_400_000;
/** Each is a multiple of the one before, so that buckets merge whole. After the last, widths double. */
const WIDTHS = [
  SECOND,
  5 * SECOND,
  15 * SECOND,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  DAY,
];
const MAX_BARS = 96;
/** A short log is drawn with empty bars after it, so that one request is not a wall. */
const MIN_BARS = 24;

interface Bucket {
  allowed: number;
  denied: number;
}

export interface Chart {
  bars: (Bucket & { time: string; allowedPercent: string; deniedPercent: string })[];
  /** What one bar covers, in words. */
  width: string;
  peak: number;
  from: string;
  to: string;
}

function inWords(ms: number): string {
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, size] = units.find(([, length]) => ms >= length) ?? ['second', SECOND];
  return ms === size ? unit : `${ms / size} ${unit}s`;
}

export class Timeline {
  #width = SECOND;
  #buckets = new Map<number, Bucket>();
  #first = Infinity;
  #last = -Infinity;

  add(time: number, kind: keyof Bucket, amount: number): void {
    this.#first = Math.min(this.#first, time);
    this.#last = Math.max(this.#last, time);
    while (this.#last - this.#first >= this.#width * MAX_BARS) this.#widen();
    this.#bucket(time)[kind] += amount;
  }

  chart(): Chart | undefined {
    if (this.#buckets.size === 0) return undefined;
    const peak = Math.max(...[...this.#buckets.values()].map(({ allowed, denied }) => allowed + denied));
    // A lone denial must stay visible beside thousands of allowed requests.
    const percent = (amount: number): string => (amount && Math.max(2, (100 * amount) / peak)).toFixed(1);
    const bars: Chart['bars'] = [];
    for (
      let time = this.#start(this.#first);
      time <= this.#last || bars.length < MIN_BARS;
      time += this.#width
    ) {
      const { allowed, denied } = this.#buckets.get(time) ?? { allowed: 0, denied: 0 };
      bars.push({
        allowed,
        denied,
        time: formatTime(time),
        allowedPercent: percent(allowed),
        deniedPercent: percent(denied),
      });
    }
    return {
      bars,
      width: inWords(this.#width),
      peak,
      from: formatTime(this.#first),
      to: bars.at(-1)?.time ?? '',
    };
  }

  #start(time: number): number {
    return time - (time % this.#width);
  }

  #bucket(time: number): Bucket {
    const start = this.#start(time);
    const bucket = this.#buckets.get(start) ?? { allowed: 0, denied: 0 };
    this.#buckets.set(start, bucket);
    return bucket;
  }

  #widen(): void {
    const narrow = this.#buckets;
    this.#width = WIDTHS.find((width) => width > this.#width) ?? this.#width * 2;
    this.#buckets = new Map();
    for (const [time, { allowed, denied }] of narrow) {
      const bucket = this.#bucket(time);
      bucket.allowed += allowed;
      bucket.denied += denied;
    }
  }
}
