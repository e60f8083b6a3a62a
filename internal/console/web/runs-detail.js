// One run: why it stands as it does, its progress and its change report.
import { faultText } from './faults.js';
import { count, h, percent, statusBadge } from './ui.js';
import { heldReason, isSettled, t } from './runs-texts.js';

/**
 * @typedef {{number: number, rows: number, attempts: number, worker?: string, error?: string, done_at?: string}} Shard
 * @typedef {{name: string, library_rows?: number, linked: number, by_status?: Record<string, number>, unlinked?: {name: string, rows: number}[]}} LinkFigures
 * @typedef {{rows: number, links?: LinkFigures[]}} Figures
 * @typedef {{link: string, newly_linked: number, moved: number, no_longer_linked: number}} Changes
 * @typedef {{figures: Figures, before?: Figures, held?: string[], changes?: Changes[], table?: string}} Report
 * @typedef {object} Detail What /v1/runs/show answers.
 * @property {import('./runs.js').Brief} run
 * @property {string} [reason]
 * @property {boolean} forced
 * @property {number} shards
 * @property {number} shards_done
 * @property {Shard[]} shard_list
 * @property {{name: string, done: number, rows: number, in_hand: number}[]} workers
 * @property {import('./runs.js').Process[]} processes
 * @property {{summary: string, report: Report}} [outcome]
 */

/** @param {Detail} detail */
export function explanation({ run, reason, forced, outcome }) {
  if (run.state === 'held') {
    return h('div', { class: 'notice warn', id: 'reason' }, h('strong', null, t.held),
      h('ul', null, (outcome?.report.held ?? [reason]).map((cause) => h('li', null, heldReason(cause)))), h('p', null, t.heldAdvice));
  }
  const title = { failed: t.failed, published: t.notRolledBack }[run.state] ?? t.note;
  return [
    reason && h('div', { class: `notice ${run.state === 'failed' ? 'bad' : 'warn'}`, id: 'reason' }, h('strong', null, title), h('p', null, faultText(reason))),
    forced && run.state === 'published' && h('p', { class: 'notice' }, t.forced),
    run.superseded && h('p', { class: 'notice' }, t.superseded),
  ];
}

/** @param {Detail} detail */
export function progress({ run, shards, shards_done: shardsDone, shard_list: list, workers, processes }) {
  if (shards === 0 && isSettled(run.state)) return null;
  const standing = (shard) => (shard.done_at ? 'done' : shard.error ? 'broken' : shard.attempts > 0 && !isSettled(run.state) ? 'busy' : 'waiting');
  const cell = (shard) => h('i', { class: standing(shard), title: [t.shard(shard.number), t[standing(shard)], shard.worker, t.tries(shard.attempts)].filter(Boolean).join(' · ') });
  const numbers = (tag, ...cells) => cells.map((text) => h(tag, { class: 'number' }, text));
  return h('section', { class: 'card stack', id: 'progress' },
    h('div', { class: 'row spread' }, h('h2', null, t.progress),
      h('span', { class: 'muted' }, t.extent(count(run.rows_done), count(run.rows)), run.state === 'planning' && !run.frozen && t.soFar)),
    h('progress', { value: run.rows_done, max: Math.max(run.rows, 1), 'aria-label': t.progress }),
    list.length > 0 && [
      h('div', { class: 'row spread small muted' }, h('span', null, t.shards(count(shardsDone), count(shards)), list.length < shards && t.someShards(list.length)),
        h('span', { class: 'shards key' }, ['done', 'busy', 'waiting', 'broken'].map((name) => [h('i', { class: name }), t[name]]))),
      h('div', { class: 'shards', id: 'shards' }, list.map(cell))],
    list.filter((shard) => standing(shard) === 'broken').slice(0, 3).map((shard) => h('p', { class: 'small' }, h('strong', null, t.shard(shard.number)), ` (${t.tries(shard.attempts)}) `, shard.error)),
    workers.length > 0 && h('div', { class: 'scroll' }, h('table', { id: 'workers' },
      h('thead', null, h('tr', null, h('th', null, t.workerName), numbers('th', t.busy, t.batchesDone, t.rows))),
      h('tbody', null, workers.map((worker) => h('tr', null,
        h('td', null, worker.name, ' ', !isSettled(run.state) && !processes.some(({ name }) => name === worker.name) && h('span', { class: 'badge warn' }, t.offline)),
        numbers('td', count(worker.in_hand), count(worker.done), count(worker.rows))))))));
}

/** @param {string} label @param {string} value @param {string | false} [was] */
const figure = (label, value, was) => h('div', null, h('h3', null, label), h('p', { class: 'figure' }, value), was && h('p', { class: 'small muted' }, t.before(was)));

/** @param {[import('./ui.js').Child, number][]} lines */
const tally = (lines) => h('table', null, h('tbody', null, lines.map(([label, rows]) => h('tr', null, h('td', null, label), h('td', { class: 'number' }, count(rows))))));

/** @param {Report} report @param {LinkFigures} link */
function linkReport({ figures, before, changes, table }, link) {
  const old = before?.links?.find(({ name }) => name === link.name);
  const changed = changes?.find((counts) => counts.link === link.name);
  return h('section', { class: 'card stack report' }, h('h2', null, t.report(link.name)),
    h('div', { class: 'figures' },
      figure(t.linkRate, percent(link.linked / Math.max(figures.rows, 1)), old && percent(old.linked / Math.max(before.rows, 1))),
      figure(t.rows, count(figures.rows), before && count(before.rows)),
      link.library_rows > 0 && figure(t.libraryRows, count(link.library_rows), old?.library_rows > 0 && count(old.library_rows)),
      changed && ['newly_linked', 'moved', 'no_longer_linked'].map((kind) => figure(t[kind], count(changed[kind])))),
    changed ? table && h('p', { class: 'small muted' }, t.changedRows, h('code', null, table)) : h('p', { class: 'small muted' }, t.noChanges),
    h('div', { class: 'columns' },
      h('div', null, h('h3', null, t.results), tally(Object.entries(link.by_status ?? {}).sort((a, b) => b[1] - a[1]).map(([status, rows]) => [statusBadge(status), rows]))),
      h('div', null, h('h3', null, t.gaps), link.unlinked ? tally(link.unlinked.map(({ name, rows }) => [name, rows])) : h('p', { class: 'muted' }, t.noGaps))));
}

/** @param {Detail} detail */
export function changeReport({ run, outcome }) {
  const isCurrent = ['published', 'held'].includes(run.state) && !run.superseded; // or else its table is gone, or another run's
  const links = outcome?.report.figures.links ?? [];
  return outcome && [
    links.map((link) => linkReport({ ...outcome.report, table: isCurrent && outcome.report.table }, link)),
    outcome.summary && h('details', { class: 'card', open: links.length === 0 }, h('summary', null, t.summary), h('pre', { class: 'scroll' }, outcome.summary)),
  ];
}
