// What an undo will write, and what it will leave. Each resource goes straight to its final state, so an undo that
// was cut short finds it either untouched or done.
import { foldersAbove, isBelow, namesOf } from '../dav/urls.js';
import { type Change, FOLDER, type Item, type State, type Write, isContent, keyOf } from '../model.js';

interface Link {
  change: Change;
  write: Write;
  item: Item;
}

/** All that the chosen changes did to one resource, newest first. */
export interface Chain {
  key: string;
  /** Says where the resource is and how it is written. */
  item: Item;
  links: Link[];
}

export interface Step extends Chain {
  from: State;
  to: State;
}

export interface Observed {
  /** By key. An error stands for a resource that could not be read. */
  states: Map<string, State | Error>;
  /** All that lies in the folders that may have to go. */
  inside: string[];
  /** The folder of the active code version, if a version may have to go and the instance tells. */
  active?: string;
}

export interface Plan {
  /** In the order of the writes that they reverse, newest first. */
  steps: Step[];
  /** By change: what stays, and why. */
  left: Map<string, string[]>;
  active?: string;
}

export interface PlanOptions {
  force: boolean;
  isKept: (hash: string) => boolean;
  /** Why a limit would refuse such a request. */
  refusalOf: (request: { method: string; url: string }) => string | undefined;
  /** Whether an earlier attempt at this undo left the resource in this state. */
  isHalfway: (key: string, state: State) => boolean;
}

const newestFirst = (a: Link, b: Link): number =>
  b.write.timestamp_ms - a.write.timestamp_ms || b.write.number - a.write.number;

export function chainsOf(changes: readonly Change[]): Chain[] {
  const links = changes.flatMap((change) =>
    change.writes.flatMap((write) => write.items.map((item) => ({ change, write, item }))),
  );
  const chains = new Map<string, Chain>();
  for (const link of links.sort(newestFirst)) {
    const key = keyOf(link.item);
    const { item, links: newer = [] } = chains.get(key) ?? {};
    const { document } = link.item;
    const takes = [...new Set([...(document?.takes ?? []), ...(item?.document?.takes ?? [])])];
    // A resource is put back when its oldest write has its turn.
    chains.delete(key);
    newer.push(link);
    chains.set(key, {
      key,
      links: newer,
      item: { ...item, ...link.item, document: document && { ...document, takes } },
    });
  }
  return [...chains.values()];
}

/** Takes back one write after the other, until the state is not the one that a write left. */
function walk(links: Link[], start: State): { to: State; blocked: Link[] } {
  let state = start;
  for (const [index, { item, write }] of links.entries()) {
    const neverHappened = write.outcome === 'unknown' && state === item.before;
    if (state !== item.after && !neverHappened) return { to: state, blocked: links.slice(index) };
    state = item.before;
  }
  return { to: state, blocked: [] };
}

function targetOf(
  { key, links }: Chain,
  current: State,
  options: PlanOptions,
): { to: State; blocked: Link[] } {
  const original = links.at(-1)?.item.before ?? null;
  const whole = walk(links, links[0]?.item.after ?? null);
  const result = current === whole.to || options.isHalfway(key, current) ? whole : walk(links, current);
  return options.force || current === original || result.to === original
    ? { to: original, blocked: [] }
    : result;
}

/** A request of the kind that will restore the resource, so that the plan can say what a limit is going to refuse. */
function requestLike({ item, links }: Chain, to: State): { method: string; url: string } {
  const { method = 'PUT', url = item.url } = links[0]?.write ?? {};
  if (!item.document) return { method: to === null ? 'DELETE' : 'PUT', url: item.api ?? item.url };
  if (to === null && item.document.form === 'document') return { method: 'DELETE', url: item.url };
  return { method: method === 'DELETE' ? 'PUT' : method, url };
}

export const nameOf = ({ url, document }: Item): string => document?.name ?? namesOf(url).join('/');

/** Notes that a resource stays as it is, for each change that had a part in it. */
export function leave(plan: Plan, { item, links }: Pick<Chain, 'item' | 'links'>, why: string): void {
  for (const id of new Set(links.map(({ change }) => change.id)))
    if (!plan.left.get(id)?.push(`${nameOf(item)} ${why}`)) plan.left.set(id, [`${nameOf(item)} ${why}`]);
}

export const isActivation = ({ item }: Step): boolean => item.document?.form === 'activation';

/** The steps that would take the storefront's code away as a whole. */
export function removalOfActive(active: string | undefined, steps: readonly Step[]): Set<Step> {
  const isRemoved = steps.some(({ key, to }) => key === active && to === null);
  return new Set(isRemoved ? steps.filter(({ key }) => key === active || isBelow(key, active ?? '')) : []);
}

export function planUndo(changes: readonly Change[], observed: Observed, options: PlanOptions): Plan {
  const plan: Plan = { steps: [], left: new Map(), active: observed.active };
  for (const { id, reason } of changes) if (reason) plan.left.set(id, [`It cannot be undone: ${reason}`]);

  const steps: Step[] = [];
  for (const chain of chainsOf(changes)) {
    const from = observed.states.get(chain.key) ?? null;
    if (from instanceof Error) {
      leave(plan, chain, `cannot be read: ${from.message}`);
      continue;
    }
    const { to, blocked } = targetOf(chain, from, options);
    leave(plan, { ...chain, links: blocked }, 'has been changed since');
    if (to === from) continue;
    const refusal = options.refusalOf(requestLike(chain, to));
    if (refusal) leave(plan, chain, `cannot be put back: ${refusal}`);
    else if (isContent(to) && !options.isKept(to))
      leave(plan, chain, 'cannot be put back: its content was not kept');
    else steps.push({ ...chain, from, to });
  }

  // A folder goes only with all that is in it.
  const removed = new Set(steps.flatMap(({ key, to }) => (to === null ? key : [])));
  const staying = [
    ...observed.inside,
    ...steps.flatMap(({ item }) => (item.document ? [] : item.url)),
  ].filter((url) => !removed.has(url));
  const occupied = new Set(options.force ? [] : staying.flatMap(foldersAbove));
  const staysActive = !options.force && !steps.some(isActivation);
  const live = staysActive ? removalOfActive(plan.active, steps) : new Set();
  for (const step of steps) {
    if (live.has(step)) leave(plan, step, 'belongs to the active code version. Activate another one first');
    else if (step.from === FOLDER && occupied.has(step.key))
      leave(plan, step, 'holds files that would go with it');
    else plan.steps.push(step);
  }
  return plan;
}
