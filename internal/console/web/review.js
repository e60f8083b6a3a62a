// The Review page: a run's missed places, and a decision on each.
import { language, texts } from './language.js';
import { api, count, download, empty, failure, fill, h, heading, levelNames, onTyped, statusBadge, styleSheet } from './ui.js';

await styleSheet('review.css');

const t = texts({
  title: ['Review', '审核'],
  lead: ['Places that did not link, the most frequent first. Your decisions apply from the next run.', '未能关联的地点，按出现次数排列。您的决定从下一次运行起生效。'],
  off: ['Review is not switched on', '尚未启用审核'],
  offAdvice: ['Ask whoever runs guiyi to give this server, and the runs, a place for decisions: ', '请管理员为本服务和各次运行指定保存决定的位置：'],
  noRun: ['Nothing to review yet', '暂无可审核的内容'],
  noRunAdvice: ['The misses of a run appear here once it has ended. ', '运行结束后，未关联的地点会显示在这里。'],
  toFile: ['Link a file now', '现在关联一个文件'],
  allDone: ['No place is waiting', '没有待审核的地点'],
  allDoneAdvice: ['Every missed place of this run has a decision.', '本次运行未关联的地点均已处理。'],
  noneDecided: ['No decisions yet', '还没有任何决定'],
  noneDecidedAdvice: ['Aliases and gaps are listed here, and can be undone.', '别名和缺失记录会列在这里，可随时撤销。'],
  run: ['Run', '运行'], section: ['Address', '地址'],
  ran: [(rows, when) => `${rows} rows, ${when}`, (rows, when) => `${rows} 行，${when}`],
  waiting: ['To review', '待审核'], decided: ['Decided', '已处理'],
  exportGaps: ['Download gaps', '下载缺失地点'],
  rows: [(n) => `${count(n)} ${n === 1 ? 'row' : 'rows'}`, (n) => `${count(n)} 行`],
  anywhere: ['No region given', '未写明区域'],
  examples: ['As people wrote it', '原始写法'],
  candidates: ['Is it one of these?', '是否为以下地点？'],
  search: ['Search the library by name, address or ID', '按名称、地址或编号搜索标准库'],
  nothingLike: ['The library has no similar name. Search for the right place, or mark a gap.', '标准库中没有相近的名称。请搜索正确的地点，或标记为缺失。'],
  nothingFound: ['Nothing in the library matches this search.', '标准库中没有符合的地点。'],
  caution: ['Several places fit. Accept one only if all of these rows mean it.', '有多个地点符合。请仅在这些行都指同一处时采纳。'],
  accept: ['Accept', '采纳'],
  wouldLink: [(all, n) => `Examples that would link in full: ${all} of ${n}`, (all, n) => `${n} 个示例中有 ${all} 个可完整关联`],
  restPartly: ['. The others link as far as the library goes.', '，其余关联到标准库已有的层级。'],
  vanished: ['This cannot be the target of an alias: it is a whole region, or the library has it twice.', '不能作为别名的目标：它是整个行政区，或在标准库中不唯一。'],
  other_place: ['This would not link the examples: the library or the region has changed since the run.', '采纳后示例仍无法关联：运行之后标准库或区域设置已有变化。'],
  no_finer: ['The addresses are already known to lie here. Mark a gap instead.', '这些地址已确定位于此处，请改为标记缺失。'],
  outside: ['This would not link the examples: the rest of their text does not fit here.', '采纳后示例仍无法关联：其余内容与此处不符。'],
  markGap: ['The library lacks this place', '标准库缺少此地点'],
  move: ['move', '切换'], undo: ['Undo', '撤销'], find: ['search', '搜索'],
  alias: ['Alias', '别名'], gap: ['Gap', '缺失'], lost: ['Not in use', '已失效'],
  lostNotice: [(n) => `Aliases that are not in use, since the library no longer has their place: ${n}. See Decided.`, (n) => `有 ${n} 个别名的目标已不在标准库中，不再生效，详见“已处理”。`],
  accepted: [(name, to) => `${name} now means ${to}`, (name, to) => `已将“${name}”设为 ${to} 的别名`],
  marked: [(name) => `${name} is marked as a gap`, (name) => `已将“${name}”标记为缺失`],
  undone: [(name) => `The decision on ${name} is undone`, (name) => `已撤销对“${name}”的决定`],
  overtaken: ['Someone else has just decided this place. The lists are now up to date.', '其他人刚刚处理了此地点，列表已更新。'],
  readOnly: ['This server is read-only, so decisions cannot be made here.', '本服务为只读，无法在此作出决定。'],
  place: ['Place', '地点'], decision: ['Decision', '决定'], means: ['Means', '对应地点'], when: ['When', '时间'],
  more: [(n) => `Only the latest ${n} are shown.`, (n) => `仅显示最近 ${n} 条。`],
});

/** @typedef {{name: string, rows: number, status: string, examples?: string[]}} Place */
/** @typedef {{place: string, kind: 'alias' | 'gap', address?: string, time: string, vanished?: boolean}} Decision */
/** @typedef {{id: string, address: string, level: string, obstacle?: string, outcomes: {example: string, address: string, status: string}[]}} Candidate */

const shownDecisions = 1000;

/** Parts a place into what the library knows and what it does not. @param {string} place */
function split(place) {
  const space = place.indexOf(' ');
  return { known: place.slice(0, Math.max(space, 0)) || t.anywhere, name: place.slice(space + 1) };
}

/** @param {string} time */
const moment = (time) => new Date(time).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {string} name */
const key = (name) => h('kbd', null, name);

/** @param {HTMLElement} root @param {{service: {read_only: boolean}, signal: AbortSignal}} page */
export default async function (root, { service, signal }) {
  const [bar, said, body] = [h('div', { class: 'row spread' }), h('div', { class: 'said stack', role: 'status' }), h('div', { class: 'stack' })];
  const [detail, found] = [h('section', { class: 'card stack' }), h('div', { class: 'stack part', id: 'candidates' })];
  /** @type {Decision[]} This reviewer's, for the undo key. */
  let made = [];
  /** @type {Candidate[]} Those on show, which the digits accept. */
  let candidates = [];
  /** @type {Place[]} */
  let waiting = [];
  let [state, prefix, at, showDecided, busy, asking] = [null, '', 0, false, false, new AbortController()];
  const call = (name, request, options) => api(`/v1/review/${name}`, { prefix, ...request }, { signal, ...options });
  const missed = () => ({ run: state.run.name, place: waiting[at].name });
  const say = (tone, ...words) => fill(said, h('div', { class: `notice row spread ${tone}` }, words));

  async function load(run = state?.run?.name) {
    try {
      state = await call('places', { run });
      draw();
    } catch (error) {
      fill(body, error.status === 404 ? empty(t.off, t.offAdvice, h('code', null, '--review review.json')) : failure(error, load));
    }
  }

  function draw() {
    const decided = new Set(state.decisions.map((d) => d.place));
    const lost = state.decisions.filter((d) => d.vanished).length;
    waiting = (state.run?.places ?? []).filter((place) => !decided.has(place.name));
    candidates = [];
    drawBar();
    const notices = [lost > 0 && h('p', { class: 'notice warn' }, t.lostNotice(lost)), service.read_only && h('p', { class: 'notice info' }, t.readOnly)];
    if (showDecided) fill(body, notices, decisionTable());
    else if (!state.run) fill(body, notices, empty(t.noRun, t.noRunAdvice, h('a', { href: '#file' }, t.toFile)));
    else if (!waiting.length) fill(body, notices, empty(t.allDone, t.allDoneAdvice));
    else {
      fill(body, notices, h('div', { class: 'review' }, h('div', { class: 'stack part' }, h('div', { class: 'card places' }, waiting.map(placeButton)),
        h('p', { class: 'muted small' }, key('↑'), ' ', key('↓'), ` ${t.move}\u2003`, key('/'), ` ${t.find}\u2003`, key('U'), ` ${t.undo.toLowerCase()}`)), detail));
      select(at);
    }
  }

  function drawBar() {
    const tab = (id, isDecided, label, n) => h('button', { id, 'aria-pressed': String(showDecided === isDecided), onclick: () => { showDecided = isDecided; fill(said); draw(); bar.querySelector(`#${id}`).focus(); } }, `${label} ${count(n)}`);
    const choice = (label, values, chosen, choose) => h('select', { 'aria-label': label, onchange: ({ target }) => { at = 0; choose(target.value); } },
      values.map((value) => h('option', { value, selected: value === chosen }, value || label)));
    const save = () => download('/v1/review/gaps', 'gaps.csv', { prefix }).catch((error) => fill(said, failure(error)));
    fill(bar,
      h('div', { class: 'row' }, tab('waiting', false, t.waiting, waiting.length), tab('decided', true, t.decided, state.decisions.length),
        state.prefixes.length > 1 && choice(t.section, state.prefixes, prefix, (value) => { prefix = value; made = []; load(); }),
        state.run && [choice(t.run, state.runs, state.run.name, load), h('span', { class: 'muted small' }, t.ran(count(state.run.rows), moment(state.run.time)))]),
      h('button', { id: 'gaps', disabled: !state.decisions.some((d) => d.kind === 'gap'), onclick: save }, t.exportGaps));
  }

  /** @param {Place} place @param {number} i */
  function placeButton(place, i) {
    const { known, name } = split(place.name);
    return h('button', { tabindex: -1, onclick: () => select(i) },
      h('span', { class: 'name' }, h('strong', null, name), h('span', { class: 'known muted small' }, h('bdi', null, known))), statusBadge(place.status), h('span', { class: 'number' }, count(place.rows)));
  }

  /** @param {number} i */
  function select(i) {
    at = Math.max(0, Math.min(i, waiting.length - 1));
    const [place, list] = [waiting[at], body.querySelector('.places')];
    const [{ known, name }, button] = [split(place.name), list.children[at]];
    list.querySelector('[aria-current]')?.removeAttribute('aria-current');
    button.setAttribute('aria-current', 'true');
    list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, button.offsetTop + button.offsetHeight - list.clientHeight));
    const search = h('input', { type: 'search', id: 'search', maxlength: 200, placeholder: t.search, 'aria-label': t.search });
    search.addEventListener('keydown', (event) => !event.isComposing && ['Enter', 'Escape'].includes(event.key) && search.blur());
    onTyped(search, () => ask(search.value));
    fill(detail,
      h('div', { class: 'row spread' }, h('div', null, h('h2', { class: 'title' }, name), h('p', { class: 'muted' }, `${known} · ${t.rows(place.rows)}`)),
        h('button', { id: 'gap', disabled: service.read_only, onclick: () => decide({ kind: 'gap' }) }, key('G'), ' ', t.markGap)),
      h('div', { class: 'stack part' }, h('h3', null, t.examples), h('ul', { class: 'examples' }, place.examples?.map((text) => h('li', null, text)))),
      h('div', { class: 'stack part' }, h('h3', null, t.candidates), search, place.status === 'ambiguous' && h('p', { class: 'caution small' }, t.caution), found));
    ask('');
  }

  /** @param {string} search */
  async function ask(search) {
    asking.abort();
    const mine = (asking = new AbortController());
    candidates = []; // a key must never accept what belongs to another place
    fill(found);
    try {
      const answer = await call('candidates', { ...missed(), search }, { signal: mine.signal });
      if (mine.signal.aborted) return;
      candidates = answer.candidates;
      fill(found, candidates.length ? candidates.map(candidateRow) : h('p', { class: 'muted' }, search.trim() ? t.nothingFound : t.nothingLike));
    } catch (error) {
      if (!mine.signal.aborted) fill(found, failure(error, load));
    }
  }

  /** @param {Candidate} candidate @param {number} i */
  function candidateRow(candidate, i) {
    const [whole, all] = [candidate.outcomes.filter((o) => o.status === 'linked').length, candidate.outcomes.length];
    const [first] = candidate.outcomes;
    return h('div', { class: 'candidate' },
      h('div', null, h('p', null, candidate.address),
        h('p', { class: 'muted small' }, [levelNames[candidate.level], candidate.id, !candidate.obstacle && t.wouldLink(whole, all) + (whole < all ? t.restPartly : '')].filter(Boolean).join(' · ')),
        candidate.obstacle ? h('p', { class: 'caution small' }, t[candidate.obstacle])
          : h('p', { class: 'muted small' }, `${first.example} → ${first.address.replace(candidate.address, `…${candidate.address.slice(-6)}`)}`)),
      h('button', { disabled: service.read_only || Boolean(candidate.obstacle), onclick: () => accept(candidate) }, key(String(i + 1)), ' ', t.accept));
  }

  function decisionTable() {
    if (!state.decisions.length) return empty(t.noneDecided, t.noneDecidedAdvice);
    const latest = [...state.decisions].sort((a, b) => Boolean(b.vanished) - Boolean(a.vanished) || new Date(b.time) - new Date(a.time));
    const badge = (d) => (d.vanished ? h('span', { class: 'badge bad' }, t.lost) : h('span', { class: `badge ${d.kind === 'gap' ? 'warn' : 'good'}` }, t[d.kind]));
    return h('div', { class: 'card scroll' }, h('table', null,
      h('thead', null, h('tr', null, [t.place, t.decision, t.means, t.when, ''].map((name) => h('th', null, name)))),
      h('tbody', null, latest.slice(0, shownDecisions).map((d) => h('tr', null,
        h('td', null, h('strong', null, split(d.place).name), h('p', { class: 'muted small' }, split(d.place).known)),
        h('td', null, badge(d)), h('td', null, d.address), h('td', { class: 'muted small' }, moment(d.time)),
        h('td', { class: 'number' }, h('button', { disabled: service.read_only, onclick: () => undo(d) }, t.undo)))))),
    latest.length > shownDecisions && h('p', { class: 'muted small' }, t.more(count(shownDecisions))));
  }

  /** Makes one change at a time. @param {() => Promise<void>} work */
  async function change(work) {
    if (busy || service.read_only) return;
    busy = true;
    try {
      await work();
      draw();
    } catch (error) {
      if (error.status !== 409) fill(said, failure(error));
      else await load().then(() => say('warn', t.overtaken));
    }
    busy = false;
  }

  /** @param {Candidate | undefined} candidate */
  function accept(candidate) {
    if (candidate?.obstacle) say('warn', t[candidate.obstacle]);
    else if (candidate) decide({ kind: 'alias', address: candidate.address });
  }

  /** @param {{kind: string, address?: string}} choice */
  const decide = (choice) => change(async () => {
    const decision = await call('decide', { ...missed(), ...choice });
    const { name } = split(decision.place);
    state.decisions.push(decision);
    made.push(decision);
    say('good', h('span', null, decision.kind === 'gap' ? t.marked(name) : t.accepted(name, decision.address)),
      h('button', { onclick: () => undo(decision) }, key('U'), ' ', t.undo));
  });

  /** @param {Decision | undefined} decision */
  const undo = (decision) => decision && change(async () => {
    const forget = () => { made = made.filter((d) => d.place !== decision.place); };
    await call('undo', { place: decision.place, time: decision.time }).catch((error) => {
      if (error.status === 409) forget();
      throw error;
    });
    forget();
    state.decisions = state.decisions.filter((d) => d.place !== decision.place);
    const order = state.run?.places?.findIndex((place) => place.name === decision.place) ?? -1;
    if (order >= 0) at = state.run.places.slice(0, order).filter((place) => waiting.includes(place)).length;
    say('info', t.undone(split(decision.place).name));
  });

  addEventListener('keydown', (event) => {
    if (!state || event.ctrlKey || event.metaKey || event.altKey || event.target.matches('input, select, textarea')) return;
    const [name, isChoosing] = [event.key.toLowerCase(), !showDecided && waiting.length > 0];
    const step = { arrowdown: 1, j: 1, arrowup: -1, k: -1 }[name];
    if (isChoosing && step) select(at + step);
    else if (event.repeat) return; // a key that is held must not decide place after place
    else if (name === 'u') undo(made.at(-1));
    else if (isChoosing && name === 'g') decide({ kind: 'gap' });
    else if (isChoosing && name === '/') detail.querySelector('#search').focus();
    else if (isChoosing && /^[1-9]$/.test(name)) accept(candidates[name - 1]);
    else return;
    event.preventDefault();
  }, { signal });

  fill(root, heading(t.title, t.lead), bar, body, said);
  await load();
}
