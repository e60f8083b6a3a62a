// The Try page: how one address or name is linked, as it is typed.
import { texts } from './language.js';
import { reasonText, verdictText } from './reasons.js';
import { sectionPicker, sectionsOf } from './sections.js';
import { api, count, empty, failure, fill, h, heading, levelNames, onTyped, percent, statusBadge, styleSheet } from './ui.js';

await styleSheet('try.css');

const t = texts({
  title: ['Try it', '试一试'],
  lead: ['See how a text is read, what it links to, and why.', '看看一段文字如何被拆分、关联到哪里，以及原因。'],
  address: ['Type or paste an address', '输入或粘贴一个地址'],
  org: ['Type or paste a company name', '输入或粘贴一个企业名称'],
  context: ['The sentence that it appears in (optional)', '名称所在的句子（可不填）'],
  waiting: ['The result appears as you type', '边输入，边显示结果'],
  addressRows: [(n) => `Write it as people do, short forms and slips included. The library has ${n} rows.`, (n) => `照平时的写法即可，简写、错字都可以。标准库共有 ${n} 条记录。`],
  orgRows: [(n) => `A full name, a short one or a credit code. The registry has ${n} rows.`, (n) => `全称、简称或统一社会信用代码均可。企业名录共有 ${n} 条记录。`],
  noLibrary: ['This server has no library, so only provinces, cities and districts are checked.', '此服务器未加载标准地址库，只核对行政区划。'],
  nothing: ['This server links no addresses or names', '此服务器不关联地址或企业名称'],
  nothingAdvice: ['Start it with --library or --registry.', '请在启动时加上 --library 或 --registry。'],
  other: ['Other', '其他'],
  result: ['Result', '关联结果'],
  confidence: ['Confidence', '可信度'],
  id: ['ID', '编号'],
  rest: ['Left over', '未关联的部分'],
  decidedBy: ['Decided by the rule', '作出判定的规则'],
  candidates: ['Candidates and reasons', '候选及理由'],
  noCandidates: ['Nothing comes close.', '没有相近的记录。'],
  points: [(n) => `${n} points`, (n) => `${n} 分`],
  steps: ['What each rule found', '各条规则的判断'],
  proposes: ['Proposes', '提出候选'],
  late: [' (already decided)', '（此前已判定）'],
});

const ruleNames = texts({
  check: ['Could be a name', '是否像企业名称'], 'exact-name': ['Registered name', '登记名称'], 'credit-code': ['Credit code', '信用代码'],
  alias: ['Alias', '别名'], 'former-name': ['Former name', '曾用名'], 'other-form': ['Another legal form', '其他写法'],
  branch: ['Branch', '分支机构'], 'short-name': ['Short name', '简称'], typo: ['Typing slip', '错别字'],
  best: ['Best candidate', '最佳候选'], context: ['Context', '上下文'],
});

const stepNames = texts({
  pass: ['No decision', '未判定'], reject: ['Rejects it', '排除'], get: ['Links it', '关联'], ambiguous: ['Several fit', '多个吻合'],
  unknown: ['Not in the registry', '不在名录中'], skipped: ['Skipped', '跳过'],
});

/** @typedef {(column: string) => string | number | null | undefined} Result */

/** @param {string} rule */
const ruleName = (rule) => (Object.hasOwn(ruleNames, rule) ? ruleNames[rule] : rule);

/** @param {string} title @param {...import('./ui.js').Child} content */
const card = (title, ...content) => h('section', { class: 'card stack' }, h('h3', null, title), content);

/** Lists the facts that have a value. @param {[string, import('./ui.js').Child][]} pairs */
const facts = (pairs) => h('dl', null, pairs.map(([name, value]) => value && [h('dt', null, name), h('dd', null, value)]));

/** @param {{address: string, points: number, reasons: {text: string, points: number}[]}} candidate @param {number} rank */
function addressCandidate({ address, points, reasons }, rank) {
  return h('details', { open: rank === 0 },
    h('summary', null, h('span', null, address), h('span', { class: 'number muted small' }, t.points(points.toFixed(1)))),
    [...reasons].sort((a, b) => Math.abs(b.points) - Math.abs(a.points)).map((reason) => h('p', { class: `reason ${reason.points < 0 ? 'bad' : 'good'}` },
      h('span', { class: 'number' }, `${reason.points < 0 ? '−' : '+'}${Math.abs(reason.points).toFixed(2)}`), reasonText(reason.text))));
}

/** @param {{parts: {text: string, level: string}[], candidates: object[], verdict: string}} answer @param {Result} result */
function showAddress({ parts, candidates, verdict }, result) {
  const path = Object.entries(levelNames).filter(([level]) => result(`std_${level}`));
  return [
    h('div', { class: 'parts' }, parts.filter(({ text }) => text.trim()).map(({ text, level }) =>
      h('span', { class: 'part', 'data-level': level }, h('b', null, text), h('small', null, levelNames[level] ?? t.other)))),
    h('div', { class: 'columns' },
      card(t.result,
        h('div', { class: 'row' }, statusBadge(result('link_status') ?? 'null'),
          result('std_id') && h('span', { class: 'muted small' }, `${t.confidence} ${percent(result('link_score'))}`)),
        result('std_address') && h('h2', null, result('std_address')),
        h('p', { class: 'muted verdict' }, verdictText(verdict)),
        path.length > 0 && h('ol', { class: 'path' }, path.map(([level, name]) => h('li', { 'data-level': level }, h('small', null, name), result(`std_${level}`)))),
        facts([[t.id, result('std_id')], [t.rest, result('std_rest')], [t.decidedBy, result('link_rule')]])),
      card(t.candidates, candidates.length ? h('div', null, candidates.map(addressCandidate)) : h('p', { class: 'muted' }, t.noCandidates))),
  ];
}

/** @param {{candidates: {name: string, score: number, rule: string}[], trace: {rule: string, status: string, late: boolean, candidates: {name: string}[]}[]}} answer @param {Result} result */
function showOrg({ candidates, trace }, result) {
  const table = (rows) => h('table', null, h('tbody', null, rows));
  return h('div', { class: 'columns' },
    h('div', { class: 'stack' },
      card(t.result,
        h('div', { class: 'row' }, statusBadge(result('org_status') ?? 'null'),
          result('org_id') && h('span', { class: 'muted small' }, `${t.confidence} ${percent(result('org_score'))}`)),
        result('org_name') && h('h2', null, result('org_name')),
        facts([[t.id, result('org_id')], [t.decidedBy, result('org_rule') && ruleName(result('org_rule'))]])),
      (candidates.length > 0 || !result('org_id')) && card(t.candidates, candidates.length === 0 ? h('p', { class: 'muted' }, t.noCandidates) : table(candidates.map(({ name, score, rule }) =>
        h('tr', null, h('td', null, name), h('td', { class: 'muted' }, ruleName(rule)), h('td', { class: 'number' }, percent(score))))))),
    card(t.steps, table(trace.map((step) => h('tr', { class: step.late || ['pass', 'skipped'].includes(step.status) ? 'muted' : 'decisive' },
      h('td', null, ruleName(step.rule)),
      h('td', null, step.status === 'pass' && step.candidates.length ? t.proposes : stepNames[step.status], step.late && step.status !== 'pass' && t.late, step.candidates.slice(0, 3).map(({ name }) => h('p', { class: 'small' }, name))))))));
}

// What was typed outlives a visit to another page, but is never stored or put in the URL.
const typed = { address: '', org: '' };

/** @param {HTMLElement} root @param {import('./app.js').Visit} visit */
export default function show(root, { service, signal }) {
  const sections = sectionsOf(service);
  if (sections.length === 0) return fill(root, heading(t.title, t.lead), empty(t.nothing, t.nothingAdvice));
  const text = h('input', { id: 'text', autocomplete: 'off', spellcheck: 'false' });
  const context = h('input', { id: 'context', autocomplete: 'off', placeholder: t.context, 'aria-label': t.context });
  const answer = h('div', { id: 'answer', class: 'stack', 'aria-live': 'polite' });
  let section;
  let asking = false;
  let outdated = false;

  async function explain() {
    const { kind, prefix, rows } = section;
    if (!text.value.trim()) return empty(t.waiting, rows ? t[`${kind}Rows`](count(rows)) : t.noLibrary);
    const [path, body, draw] = kind === 'address'
      ? ['/v1/explain', { address: text.value, prefix }, showAddress]
      : ['/v1/explain-org', { name: text.value, context: context.value, prefix }, showOrg];
    const found = await api(path, body, { signal });
    return draw(found, (column) => found.result[prefix + column]);
  }

  // One question at a time, so that answers cannot cross and fast typing makes no queue.
  async function update() {
    typed[section.kind] = text.value;
    outdated = true;
    if (asking) return;
    for (asking = true; outdated;) {
      outdated = false;
      fill(answer, await explain().catch((error) => failure(error, update)));
    }
    asking = false;
  }

  /** @param {import('./sections.js').Section} chosen */
  function choose(chosen) {
    section = chosen;
    Object.assign(text, { value: typed[section.kind], placeholder: t[section.kind], ariaLabel: t[section.kind] });
    context.hidden = section.kind !== 'org';
    text.focus();
    update();
  }

  onTyped(text, update);
  onTyped(context, update);
  fill(root, h('div', { class: 'row spread' }, heading(t.title, t.lead), sectionPicker(sections, choose)), text, context, answer);
  return choose(sections[0]);
}
