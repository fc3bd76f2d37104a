// The report as one HTML page. Handlebars escapes all text, and the page's policy lets no other script run.
import { randomBytes } from 'node:crypto';
import render from '../../templates/report.html.hbs';
import type { AuditEntry } from '../audit/entry.js';
import { weightOf } from '../audit/flood.js';
import type { Filter } from '../audit/read/query.js';
import { isJournals } from '../audit/requests.js';
import { formatTime } from '../audit/time.js';
import type { Verification } from '../audit/read/verify.js';
import { EFFECTS } from '../catalog/effects.js';
import { type DenialGroup, Digest, type Latest, type Row } from './digest.js';
import { type JournalSource, runsView } from './runs-view.js';
import { cell, number } from './text.js';

function rowView({ entry, service = '', effect }: Row): object {
  const params = entry.source === 'setup' ? entry.params_json : undefined;
  return {
    seq: entry.seq,
    time: formatTime(entry.timestamp_ms),
    outcome: entry.outcome === 'success' ? 'allowed' : entry.outcome,
    actor: cell(entry.actor),
    status: entry.status ?? '',
    run: cell([entry.run, isJournals(entry) && 'journal'].filter(Boolean).join(' ')),
    service,
    action: cell(entry.action),
    times: weightOf(entry) > 1 ? number(weightOf(entry)) : '',
    detail: cell([entry.outcome_detail, params].filter(Boolean).join(' ')),
    does: effect ? EFFECTS[effect].does : 'changes the sandbox',
    grave: effect !== undefined && EFFECTS[effect].level === 'NONE',
  };
}

/** Newest first. */
function listView(...lists: Latest<Row>[]): { rows: object[]; total: string; omitted: string } {
  const rows = lists.flatMap(({ items }) => items);
  const total = lists.reduce((sum, list) => sum + list.total, 0);
  rows.sort((a, b) => b.entry.timestamp_ms - a.entry.timestamp_ms || b.entry.seq - a.entry.seq);
  return {
    rows: rows.map(rowView),
    total: number(total),
    omitted: total > rows.length ? number(total - rows.length) : '',
  };
}

function groupView({ service, reason, count, last, actions }: DenialGroup): object {
  const unlisted = [...actions.values()].reduce((rest, amount) => rest - amount, count);
  return {
    service: cell(service),
    reason: cell(reason),
    count: number(count),
    last: formatTime(last),
    actions: [...actions].map(([action, amount]) => ({
      action: cell(action),
      times: amount > 1 ? number(amount) : '',
    })),
    unlisted: unlisted > 0 ? number(unlisted) : '',
  };
}

function filterInWords({ since, until, outcome, actor, action, run }: Filter): string {
  const parts = [
    since !== undefined && `since ${formatTime(Math.max(0, since))}`,
    until !== undefined && `until ${formatTime(Math.max(0, until))}`,
    outcome && `outcome ${outcome.join(' or ')}`,
    run && `run ${run}`,
    actor && `actor ${actor.join(' or ')}`,
    action && `action ${action.join(' or ')}`,
  ];
  return cell(parts.filter(Boolean).join(', '));
}

export async function renderReport(
  blocks: Iterable<AuditEntry[]>,
  about: { name: string; filter: Filter; verification: Verification; journal: JournalSource },
): Promise<string> {
  const digest = new Digest();
  for (const block of blocks) for (const entry of block) digest.add(entry);
  const { totals, writes, graver, policies } = digest;
  const { ok, entries, head = '', problem = '', torn = false } = about.verification;
  return render({
    name: cell(about.name),
    made: formatTime(Date.now()),
    nonce: randomBytes(16).toString('hex'),
    filter: filterInWords(about.filter),
    verification: { ok, entries: number(entries), head, problem, torn },
    gaps: digest.gaps.items.slice(-10).map(({ from, to }) => `${formatTime(from)} to ${formatTime(to)}`),
    totals: {
      allowed: number(totals.allowed),
      denied: number(totals.denied),
      failed: number(totals.failed),
      changes: number(writes.total + graver.total),
    },
    runs: await runsView(digest.runs, about.journal),
    chart: digest.timeline.chart() ?? false,
    changes: listView(writes, graver, policies),
    denials: [...digest.denials.values()]
      .sort((a, b) => a.service.localeCompare(b.service, 'en') || b.count - a.count)
      .map(groupView),
    entries: listView(digest.entries),
  });
}
