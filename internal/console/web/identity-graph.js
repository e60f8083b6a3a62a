// Draws rows as a tree that grows downwards, with what joins two rows written on the line between them.
import { language, texts } from './language.js';
import { count, h } from './ui.js';

/**
 * @typedef {{node: string, text?: string}} Value
 * @typedef {{strategy: string, values: Value[], suspect: boolean}} Tie
 * @typedef {object} Row One item of /v1/identity/draw.
 * @property {number} row
 * @property {number} person
 * @property {string} one_id
 * @property {number} size
 * @property {string} job
 * @property {string} key
 * @property {string} [time]
 * @property {Value[]} nodes
 * @property {number} parent
 * @property {Tie[]} ties
 * @property {Tie[]} barred
 */

const t = texts({
  record: [(n) => `Record ${n}`, (n) => `记录 ${n}`],
  nobody: ['No identity', '无身份'],
  manual: ['Linked by hand', '人工合并'],
  suspected: ['Only suspected', '仅为疑似'],
  apart: ['Kept apart by a limit or a decision', '因数量上限或人工决定而未合并'],
  barred: [(value, rule) => `${value} is quarantined or blocked, so ${rule} does not use it.`, (value, rule) => `${value} 被隔离或屏蔽，规则 ${rule} 不使用它。`],
  barredMark: ['Set aside', '已隔离'],
  size: [(n) => (n === 1 ? '1 record' : `${count(n)} records`), (n) => `${count(n)} 条记录`],
  drawn: [(n) => `, ${n} drawn`, (n) => `，显示 ${n} 条`],
});

const colours = ['#0f6b63', '#1f5fa8', '#8a3f9e', '#a8501f', '#5b6b12', '#a82f62', '#42509e', '#5d6a67'];

/** @param {number} position */
export const recordName = (position) => t.record(position + 1);

/** @param {Value[]} values */
export const valueList = (values) => values.map(({ node, text }) => `${node} ${text ?? ''}`).join(' + ');

/** @param {Row} row */
const personBadge = (row) => h('span', { class: 'badge person', style: { '--person': colours[row.person % colours.length] } }, row.one_id || t.nobody);

/** Lists the identities of a drawing, with their sizes. @param {Row[]} rows */
export function people(rows) {
  return h('div', { class: 'row small people' }, rows.filter((row, i) => row.person !== rows[i - 1]?.person).map((first) => {
    const drawn = rows.filter((row) => row.person === first.person).length;
    return h('span', null, personBadge(first), ' ', t.size(first.size), drawn < first.size && t.drawn(drawn));
  }));
}

/** @param {Row} row @param {Row} parent */
function edge(row, parent) {
  const isJoined = row.person === parent.person;
  return h('div', { class: 'edge' },
    row.ties.map((tie) => h('span', { class: 'tie' }, h('strong', null, tie.values.length ? tie.strategy : t.manual), ' ', valueList(tie.values))),
    !isJoined && h('span', { class: 'badge warn' }, row.ties.every((tie) => tie.suspect) ? t.suspected : t.apart));
}

/** @param {Row[]} rows @param {(position: number) => HTMLElement} checkbox */
export function graph(rows, checkbox) {
  const card = (row, position) => h('label', { class: 'record', style: { '--person': colours[row.person % colours.length] } },
    h('span', { class: 'row' }, checkbox(position), h('strong', null, recordName(position)), personBadge(row),
      h('span', { class: 'small muted' }, `${row.job} / ${row.key}`, row.time && ` · ${new Date(row.time).toLocaleDateString(language)}`)),
    h('span', { class: 'row values' }, row.nodes.map((value) => h('span', null, h('span', { class: 'muted' }, value.node), ' ', value.text))),
    row.barred.map((tie) => h('span', { class: 'small muted' }, h('span', { class: 'badge bad' }, t.barredMark), ' ', t.barred(valueList(tie.values), tie.strategy))));
  const branches = (parent) => {
    const items = rows.flatMap((row, position) => (row.parent !== parent ? [] : h('li', { class: parent >= 0 && row.person !== rows[parent].person && 'apart' },
      parent >= 0 && edge(row, rows[parent]), card(row, position), branches(position))));
    return items.length > 0 && h('ul', null, items);
  };
  return h('div', { class: 'graph scroll' }, branches(-1));
}
