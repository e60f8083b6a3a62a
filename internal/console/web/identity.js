// The Identity page. The server masks all that it sends here, until the user asks to see it.
import { texts } from './language.js';
import { api, count, empty, failure, fill, h, heading, styleSheet } from './ui.js';
import { confirmed } from './confirm.js';
import { graph, people, recordName, valueList } from './identity-graph.js';

const t = texts({
  title: ['Identity', '身份'],
  lead: ['See which records are taken to be one person, and why.', '查看哪些记录被认定为同一个人，以及依据是什么。'],
  noStore: ['This server has no identities', '此服务没有身份库'],
  noStoreAdvice: ['Ask whoever runs it to start it with a job that keeps an identity store, using ', '请管理员在启动时指定带身份库的任务，参数是 '],
  reference: ['Phone, ID card, e-mail, device, record key or identity number', '手机号、证件号、邮箱、设备号、记录主键或身份编号'],
  other: ['Compare with another (optional)', '与另一个对比（可不填）'],
  search: ['Search', '查找'],
  hint: [(rows, nodes) => `${rows} records. To search one kind of value, type kind=value. The kinds are ${nodes}.`, (rows, nodes) => `共 ${rows} 条记录。只查某一类值时，请输入“类别=值”。类别有 ${nodes}。`],
  reveal: ['Show personal IDs', '显示个人信息'],
  conceal: ['Hide personal IDs', '隐藏个人信息'],
  nothing: ['Nothing was found', '没有找到'],
  nothingAdvice: ['No record has that value. Check it for typing mistakes; a part of a value finds nothing.', '没有记录包含这个值。请检查是否输入有误；只输入一部分是查不到的。'],
  found: ['Records, and what joins them', '记录及其关联依据'],
  partial: ['More identities share these values than can be drawn. Search for a more specific value.', '涉及的身份太多，未能全部显示。请换一个更具体的值查找。'],
  pick: ['Tick two records to make them one person, or to separate them.', '勾选两条记录，可将其合并为同一个人，或将其拆开。'],
  readOnly: ['This server is read-only, so identities cannot be changed here.', '此服务为只读，不能在这里修改身份。'],
  link: ['Link as one person', '合并为同一人'],
  unlink: ['Unlink', '拆分'],
  linkQuestion: [(a, b) => `Are ${b} and ${a} one person?`, (a, b) => `${b} 和${a} 是同一个人吗？`],
  unlinkQuestion: [(a, b) => `Take ${a} away from ${b}?`, (a, b) => `将${a} 从${b} 的身份中拆出？`],
  linkEffect: ['Their two identities become one, now and in later runs. You can unlink them again.', '两个身份将合并为一个，立即生效，以后的运行也会保持。之后仍可拆分。'],
  unlinkEffect: ['They become two identities, now and in later runs. You can link them again.', '它们将成为两个身份，立即生效，以后的运行也会保持。之后仍可合并。'],
  saving: ['Saving the decision. In a large store this takes a while…', '正在保存，身份库较大时需要稍等…'],
  linkDone: ['Linked. They are one person from now on.', '已合并，此后视为同一个人。'],
  unlinkDone: ['Unlinked. They are two people from now on.', '已拆分，此后视为两个人。'],
  stale: ['The identities have changed since this was drawn. Search again.', '身份库已更新，请重新查找。'],
  suspects: ['Possibly one person', '疑似同一人'],
  suspectsLead: ['These identities share only weak evidence, so they wait for you to judge.', '这些身份之间只有较弱的线索，需要人工判断。'],
  noSuspects: ['No identities are suspected of being one.', '没有疑似同一人的身份。'],
  quarantined: ['Quarantined values', '已隔离的值'],
  quarantinedLead: ['So many people share these, like the phone of a shop, that they join nobody.', '这些值被太多人共用（例如门店电话），因此不参与合并。'],
  noQuarantined: ['No value is quarantined.', '没有被隔离的值。'],
  identities: ['Identities', '身份'], howMany: ['Count', '个数'], view: ['View', '查看'],
  value: ['Value', '值'], strategy: ['Rule', '规则'], records: ['Records', '记录数'], others: ['Other IDs', '涉及的其他标识'],
  previous: ['Previous', '上一页'], next: ['Next', '下一页'],
});

const pageSize = 10;

await styleSheet('identity.css');

/**
 * Returns a function that fills an element from the API. Only its last call counts.
 * @param {HTMLElement} element @param {string} path @param {AbortSignal} left
 * @returns {(body: object, draw: (answer: any) => import('./ui.js').Child) => Promise<void>}
 */
function loader(element, path, left) {
  let latest = 0;
  return async (body, draw) => {
    const turn = ++latest;
    const content = await api(path, body, { signal: left }).then((answer) => () => draw(answer), (error) => () => problem(error));
    if (turn === latest) fill(element, content());
  };
}

/** @param {Error & {status?: number}} error */
function problem(error) {
  if (error.status === 404) return empty(t.nothing, t.nothingAdvice);
  return error.status === 409 ? h('p', { class: 'notice warn', role: 'alert' }, t.stale) : failure(error);
}

/** @param {HTMLElement} root @param {import('./app.js').Visit} visit */
export default async function identity(root, { service, signal }) {
  if (!service.store) return fill(root, heading(t.title, t.lead), empty(t.noStore, t.noStoreAdvice, h('code', null, '--job')));

  const [status, result, lists] = ['status', 'result', 'lists'].map((id) => h('div', { class: 'stack', id, role: id === 'status' && 'status' }));
  const [loadDrawing, loadLists] = [loader(result, '/v1/identity/draw', signal), loader(lists, '/v1/identity/overview', signal)];
  const hint = h('p', { class: 'small muted' });
  const offsets = { suspects_offset: 0, quarantined_offset: 0 };
  let [reveal, subject] = [false, null];

  /** @param {object} asked References, or rows and their version. */
  function draw(asked) {
    subject = asked;
    fill(status);
    return loadDrawing({ ...asked, reveal }, drawing);
  }

  /** @param {{rows: import('./identity-graph.js').Row[], partial: boolean, version: string}} answer */
  function drawing({ rows, partial, version }) {
    let picked = [];
    const button = h('button', { id: 'decide', class: 'primary', disabled: true, onclick: () => decide() }, t.link);
    const action = () => (picked.length === 2 && rows[picked[0]].person === rows[picked[1]].person ? 'unlink' : 'link');
    const boxes = rows.map((_, position) => h('input', { type: 'checkbox', id: `record-${position + 1}`, onchange: (event) => {
      picked = [...picked.filter((other) => other !== position), ...(event.target.checked ? [position] : [])].slice(-2);
      boxes.forEach((box, i) => { box.checked = picked.includes(i); });
      button.disabled = picked.length < 2;
      fill(button, t[action()]);
    } }));
    const decide = async () => {
      const [kind, a, b] = [action(), Math.max(...picked), Math.min(...picked)];
      if (!await confirmed(root, t[`${kind}Question`](recordName(a), recordName(b)), t[`${kind}Effect`], t[kind])) return;
      result.inert = true;
      fill(status, h('p', { class: 'notice info' }, t.saving));
      try {
        await draw(await api('/v1/identity/decide', { action: kind, a: rows[a].row, b: rows[b].row, version }));
        await showLists();
        fill(status, h('p', { class: 'notice good' }, t[`${kind}Done`]));
      } catch (error) {
        fill(status, problem(error));
      }
      result.inert = false;
      status.scrollIntoView({ block: 'nearest' });
    };
    return h('section', { class: 'card stack' },
      h('div', { class: 'row spread decide' },
        h('div', null, h('h2', null, t.found), h('p', { class: 'small muted' }, service.read_only ? t.readOnly : t.pick)), !service.read_only && button),
      people(rows), partial && h('p', { class: 'notice' }, t.partial), graph(rows, (position) => !service.read_only && boxes[position]));
  }

  /** @param {'suspects' | 'quarantined'} name @param {number} total @param {string} none @param {HTMLElement[]} header @param {HTMLElement[]} lines */
  function list(name, total, none, header, lines) {
    const offset = offsets[`${name}_offset`];
    const turn = (label, to) => h('button', { disabled: to < 0 || to >= total, onclick: () => { offsets[`${name}_offset`] = to; showLists(); } }, label);
    return h('section', { class: 'card stack', id: name },
      h('div', null, h('h2', null, t[name], ' ', h('span', { class: 'badge' }, count(total))), h('p', { class: 'small muted' }, t[`${name}Lead`])),
      total === 0 ? h('p', { class: 'muted' }, none) : h('div', { class: 'scroll' }, h('table', null, h('thead', null, h('tr', null, header)), h('tbody', null, lines))),
      (total > pageSize || offset > 0) && h('div', { class: 'row' }, turn(t.previous, offset - pageSize), turn(t.next, offset + pageSize)));
  }

  function showLists() {
    const cells = (tag, words, numbers) => [words.map((text) => h(tag, null, text)), numbers.map((text) => h(tag, { class: 'number' }, text))];
    return loadLists({ ...offsets, reveal }, (store) => {
      fill(hint, t.hint(count(store.rows), store.nodes.slice(0, 30).join(', ')));
      const view = (rows) => h('button', { onclick: async () => {
        await Promise.all([draw({ rows, version: store.version }), showLists()]); // the list may be of an older version
        result.scrollIntoView();
      } }, t.view);
      return h('div', { class: 'columns' },
        list('suspects', store.suspects_total, t.noSuspects, cells('th', [t.identities], [t.howMany, '']), store.suspects.map((group) => h('tr', null,
          cells('td', [group.members.slice(0, 2).join(', ') + (group.member_count > 2 ? ', …' : '')], [count(group.member_count), view(group.rows)])))),
        list('quarantined', store.quarantined_total, t.noQuarantined, cells('th', [t.value, t.strategy], [t.records, t.others]), store.quarantined.map((item) => h('tr', null,
          cells('td', [valueList(item.values), item.strategy], [count(item.rows), count(item.others)])))));
    });
  }

  const toggle = h('button', { id: 'reveal', onclick: () => {
    reveal = !reveal;
    fill(toggle, reveal ? t.conceal : t.reveal);
    if (!reveal) [result, lists].forEach((element) => fill(element)); // at once, whatever the server does
    if (subject) draw(subject);
    showLists();
  } }, t.reveal);
  // With autocomplete off, the browser keeps no list of what was searched for.
  const fields = ['reference', 'other'].map((id) => h('input', { id, autocomplete: 'off', spellcheck: 'false', required: id === 'reference' }));
  const onsubmit = (event) => {
    event.preventDefault();
    const references = fields.map((field) => field.value.trim()).filter(Boolean);
    if (references.length > 0) draw({ references });
  };
  fill(root, h('div', { class: 'row spread' }, heading(t.title, t.lead), toggle),
    h('form', { class: 'card stack', onsubmit }, h('div', { class: 'search' }, fields.map((field) => h('label', null, t[field.id], field)), h('button', { class: 'primary' }, t.search)), hint),
    status, result, lists);
  fields[0].focus();
  return showLists();
}
