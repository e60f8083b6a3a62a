// The Runs page: the fleet's runs, and what can be done about each.
import { faultText } from './faults.js';
import { api, count, empty, failure, fill, h, heading, percent, styleSheet } from './ui.js';
import { confirmed } from './confirm.js';
import { changeReport, explanation, progress } from './runs-detail.js';
import { durationTicks, plot, rateTicks } from './runs-plot.js';
import { actionTexts, duration, isSettled, moment, stateBadge, t } from './runs-texts.js';

/**
 * @typedef {{name: string, role: 'coordinator' | 'worker'}} Process
 * @typedef {object} Brief
 * @property {number} id
 * @property {string} job
 * @property {string} state
 * @property {boolean} frozen
 * @property {number} rows
 * @property {number} rows_done
 * @property {string} submitted_at
 * @property {number} [seconds]
 * @property {number} [link_rate]
 * @property {boolean} superseded
 */

await styleSheet('runs.css');

/** A part of the page that is redrawn only when its data changes, and then keeps the keyboard's place. */
function region() {
  const element = h('div', { class: 'stack' });
  let shown;
  /** @param {unknown} data @param {() => import('./ui.js').Child} draw */
  const show = (data, draw) => {
    if (shown === (shown = JSON.stringify([data]))) return;
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    fill(element, draw());
    if (focused) document.getElementById(focused)?.focus();
  };
  return Object.assign(element, { show });
}

/**
 * Loads now and then every second, through failures, until the user leaves.
 * @param {AbortSignal} left @param {ReturnType<region>} trouble @param {(signal: AbortSignal) => Promise<void>} load
 * @returns {() => Promise<void>} Loads at once, and drops any older answer.
 */
function keepLoading(left, trouble, load) {
  let [timer, turn] = [0, new AbortController()];
  const stop = () => { clearTimeout(timer); turn.abort(); };
  const reload = async () => {
    stop();
    if (left.aborted) return;
    const { signal } = (turn = new AbortController());
    const error = await load(signal).catch((cause) => cause);
    if (signal.aborted) return;
    trouble.show(error?.message, () => error && (error.status === 404 ? empty(t.notFound) : h('div', { class: 'notice bad', role: 'alert' },
      h('strong', null, t.outOfDate), h('p', null, faultText(error.message)))));
    if (error?.status !== 404) timer = setTimeout(reload, document.hidden ? 10_000 : 1000);
  };
  left.addEventListener('abort', stop);
  reload();
  return reload;
}

/** @param {Process[]} processes @param {Brief[]} runs */
function missingRoles(processes, runs) {
  const isWaiting = runs.some((run) => !isSettled(run.state));
  return ['coordinator', 'worker'].filter((role) => isWaiting && !processes.some((process) => process.role === role))
    .map((role) => h('p', { class: 'notice warn' }, t[role]));
}

/** @param {Brief} run */
function runLine(run) {
  const number = (text) => h('td', { class: 'number' }, text);
  return h('tr', null,
    h('td', null, h('a', { href: `#runs/${run.id}`, id: `run-${run.id}` }, `#${run.id}`)), h('td', null, run.job),
    h('td', null, h('span', { class: 'row' }, stateBadge(run.state), !isSettled(run.state) && run.rows > 0 && h('progress', { value: run.rows_done, max: run.rows, 'aria-label': t.progress }))),
    number(count(run.rows)), number(run.link_rate == null ? '–' : percent(run.link_rate)), number(run.seconds == null ? '–' : duration(run.seconds)), number(moment(run.submitted_at)));
}

/** @param {HTMLElement} root @param {AbortSignal} left */
function showList(root, left) {
  const [picker, trouble, plots, list] = [region(), region(), region(), region()];
  let [query, plotted] = [{ job: '', before: 0 }, ''];
  const choose = (change) => { query = { ...query, ...change }; reload(); };
  fill(root, h('div', { class: 'row spread' }, heading(t.title, t.lead), picker), trouble, plots, list);
  const reload = keepLoading(left, trouble, async (signal) => {
    const answer = await api('/v1/runs/list', query, { signal });
    const { runs, more, jobs, processes } = answer;
    const online = (role) => processes.filter((process) => process.role === role).length;
    picker.show(jobs, () => jobs.length > 1 && h('select', { id: 'job', 'aria-label': t.job, onchange: (event) => choose({ job: event.target.value, before: 0 }) },
      h('option', { value: '' }, t.allJobs), jobs.map((job) => h('option', { value: job, selected: job === query.job }, job))));
    list.show([runs, more, query, online('coordinator'), online('worker')], () => (jobs.length === 0 ? empty(t.noRuns, t.noRunsAdvice, h('code', null, 'guiyi job submit')) : [
      missingRoles(processes, runs),
      h('section', { class: 'card stack' },
        h('div', { class: 'row spread' }, h('h2', null, t.recent), h('span', { class: 'small muted' }, t.machines(online('coordinator'), online('worker')))),
        h('div', { class: 'scroll' }, h('table', { id: 'runs' },
          h('thead', null, h('tr', null, [t.run, t.job, t.state].map((name) => h('th', null, name)), [t.rows, t.linkRate, t.duration, t.submitted].map((name) => h('th', { class: 'number' }, name)))),
          h('tbody', null, runs.map(runLine)))),
        (more || query.before > 0) && h('div', { class: 'row' },
          h('button', { id: 'newest', disabled: !query.before, onclick: () => choose({ before: 0 }) }, t.newest),
          h('button', { id: 'older', disabled: !more, onclick: () => choose({ before: runs.at(-1).id }) }, t.older)))]));

    // The plots change only when a run does.
    const states = JSON.stringify(runs.map((run) => [run.id, run.state]));
    if (runs.length === 0 || states === plotted) return;
    const { job } = runs[0];
    const trend = await api('/v1/runs/trend', { job }, { signal });
    plotted = states;
    plots.show([job, trend], () => h('div', { class: 'columns' },
      plot(t.over(t.linkRate, job), trend.runs, { field: 'link_rate', format: percent, ticks: rateTicks }),
      plot(t.over(t.duration, job), trend.runs, { field: 'seconds', format: duration, ticks: durationTicks })));
  });
}

/** What a run's state invites. The fleet has the last word. @param {Brief} run */
function actionsOf({ state, superseded }) {
  const actions = { held: ['publish', 'cancel'], failed: ['retry', 'cancel'], cancelled: ['retry'], published: ['rollback'], publishing: [], rolling_back: [], rolled_back: [] };
  return (actions[state] ?? ['cancel']).filter((action) => !superseded || action === 'cancel');
}

/** @param {HTMLElement} root @param {number} id @param {import('./app.js').Visit} visit */
function showRun(root, id, { service, signal: left }) {
  const [title, buttons, trouble, refusal, reasons, work, report] = Array.from({ length: 7 }, region);
  const act = async (action) => {
    const [label, question, consequence] = actionTexts[action];
    if (!await confirmed(root, question, consequence, label)) return;
    const error = await api(`/v1/runs/${action}`, { id }).then(() => null, (cause) => cause);
    refusal.show(error?.message, () => error && failure(error));
    await reload();
  };
  fill(root, h('p', null, h('a', { href: '#runs' }, t.allRuns)), h('div', { class: 'row spread' }, title, buttons), trouble, refusal, reasons, report, work);
  const reload = keepLoading(left, trouble, async (signal) => {
    /** @type {import('./runs-detail.js').Detail} */
    const detail = await api('/v1/runs/show', { id }, { signal });
    const { run } = detail;
    const live = detail.processes.map(({ name }) => name);
    title.show(run, () => h('header', { class: 'heading' }, h('div', { class: 'row' }, h('h1', null, t.runTitle(run.id, run.job)), stateBadge(run.state)),
      h('p', null, `${t.submitted} ${moment(run.submitted_at)}`, run.seconds != null && ` · ${t.duration} ${duration(run.seconds)}`)));
    buttons.show(actionsOf(run), () => (service.read_only ? h('p', { class: 'small muted' }, t.readOnly) : h('div', { class: 'row' },
      actionsOf(run).map((action) => h('button', { id: action, class: { retry: 'primary', cancel: '' }[action] ?? 'danger', onclick: () => act(action) }, actionTexts[action][0])))));
    reasons.show([run.state, run.superseded, detail.reason, live], () => [missingRoles(detail.processes, [run]), explanation(detail)]);
    work.show([run.state, run.rows, detail.shards_done, detail.shard_list, live], () => progress(detail));
    report.show([detail.outcome, run.state, run.superseded], () => changeReport(detail));
  });
}

/** @param {HTMLElement} root @param {import('./app.js').Visit} visit */
export default function runs(root, visit) {
  if (!visit.service.fleet) fill(root, heading(t.title, t.lead), empty(t.noFleet, t.noFleetAdvice, h('code', null, '--db')));
  else if (/^[1-9]\d{0,14}$/.test(visit.path[0])) showRun(root, Number(visit.path[0]), visit);
  else showList(root, visit.signal);
}
