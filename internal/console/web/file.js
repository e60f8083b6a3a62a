// The File page: give a table, choose its column, and take the linked table away.
import { texts } from './language.js';
import { sectionPicker, sectionsOf } from './sections.js';
import { api, count, download, empty, failure, fill, h, heading, percent, statusBadge, statusNames, styleSheet } from './ui.js';

await styleSheet('file.css');

const t = texts({
  title: ['Link a file', '关联文件'],
  lead: ['You get your table back, with the results in new columns.', '原表内容保持不变，关联结果添加在右侧的新列中。'],
  nothing: ['This server links no addresses or names', '此服务器不关联地址或企业名称'],
  nothingAdvice: ['Start it with --library or --registry.', '请在启动时加上 --library 或 --registry。'],
  drop: ['Drop a file here', '把文件拖到这里'],
  browse: ['Choose a file', '选择文件'],
  limits: [(size) => `Excel (.xlsx) or CSV, up to ${size}. The server deletes it when you are done.`, (size) => `支持 Excel（.xlsx）和 CSV，最大 ${size}。用完后服务器会将其删除。`],
  wrongType: ['Only .xlsx, .csv, .tsv and .txt files can be read. In Excel or WPS, save it as .xlsx first.', '只能读取 .xlsx、.csv、.tsv 和 .txt 文件。请先在 Excel 或 WPS 中另存为 .xlsx。'],
  tooLarge: [(size) => `The file is larger than ${size}. Split it into smaller ones.`, (size) => `文件超过 ${size}，请拆分后再试。`],
  oneOnly: ['Give one file at a time.', '每次只能处理一个文件。'],
  sending: ['Sending the file…', '正在上传…'],
  another: ['Use another file', '换一个文件'],
  cancel: ['Cancel', '取消'],
  encoding: ['Text encoding', '文字编码'],
  sheet: ['Sheet', '工作表'],
  firstSheet: ['The first with rows', '第一个非空的'],
  noHeader: ['The first row is data, not headings', '第一行是数据，不是表头'],
  address: ['Tick the column that holds the address. If it is spread over several, tick them all.', '请勾选地址所在的列。若地址分在几列中，请全部勾选。'],
  org: ['Tick the column that holds the company name.', '请勾选企业名称所在的列。'],
  maybeData: ['Is the grey row below really a row of headings? If it is data, tick the box above, or it will not be linked.', '下面灰色的一行确实是表头吗？如果它是数据，请勾选上方的选项，否则这一行不会被关联。'],
  expired: ['The server no longer has the file. Give it again.', '服务器上的文件已过期，请重新上传。'],
  notUTF8: [
    (line) => `Line ${line} is not UTF-8. Choose the file's text encoding above the preview: Excel and WPS on Chinese Windows save CSV as GBK.`,
    (line) => `第 ${line} 行不是 UTF-8 编码。请在预览上方的“文字编码”中选择文件的编码：中文 Windows 上的 Excel 和 WPS 保存的 CSV 是 GBK。`,
  ],
  emptySheet: ['This sheet is empty. Choose another.', '这个工作表是空的，请选择其他工作表。'],
  wrongEncoding: [(line) => `Line ${line} is not in the chosen text encoding. Choose another, or save the file as .xlsx.`, (line) => `第 ${line} 行不是所选的文字编码。请换一种编码，或将文件另存为 .xlsx。`],
  noRows: ['The file has no rows of data.', '文件中没有数据行。'],
  format: ['Save the result as', '结果格式'],
  xlsx: ['Excel workbook', 'Excel 工作簿'],
  csv: ['CSV, for other programs', 'CSV（供其他程序读取）'],
  start: ['Start linking', '开始关联'],
  working: [(n) => `Linking… ${n} rows so far`, (n) => `正在关联… 已处理 ${n} 行`],
  done: [(n) => `Finished ${n} ${n === '1' ? 'row' : 'rows'}`, (n) => `已完成，共 ${n} 行`],
  download: ['Download the result', '下载结果'],
  back: ['Choose the column again', '重新选择列'],
  review: ['Review what did not link', '审核未关联的地址'],
  suffix: ['linked', '关联结果'],
});

const meanings = texts({
  linked: ['One record fits.', '找到了唯一对应的记录。'],
  partial: ['The place is known, but not all of its detail.', '找到了地点，但标准库缺少更细的部分。'],
  ambiguous: ['Several records fit equally.', '有多条记录同样吻合。'],
  unlinked: ['No record fits.', '没有吻合的记录。'],
  invalid: ['Blank, or too long.', '内容为空白或过长。'],
  rejected: ['Not the name of a company.', '不是企业名称。'],
  null: ['The cell is empty.', '单元格为空。'],
});

const encodings = { 'utf-8': 'Unicode (UTF-8)', gb18030: '简体中文 (GBK)', big5: '繁體中文 (Big5)' };
const likelyHeadings = { address: /址|addr/i, org: /企业|公司|单位|名称|company|name/i };

/**
 * @typedef {object} Work The file in hand. It outlives a visit to another page.
 * @property {string} path Its route in the API.
 * @property {string} name
 * @property {{encoding?: string, sheet?: string, no_header?: boolean}} reading
 * @property {number} section Which of the server's sections links it.
 * @property {boolean} started
 */

/** @type {Work | null} */
let work = null;

function discard() {
  if (work) api(work.path, undefined, { method: 'DELETE', keepalive: true }).catch(() => {}); // it expires anyway
  work = null;
}
addEventListener('pagehide', discard);
addEventListener('signout', discard);

/** Excel saves a table with tabs as .txt, which otherwise has one address on each line. @param {File} file */
async function hasTabs(file) {
  const start = new Uint8Array(await file.slice(0, 4096).arrayBuffer());
  return new TextDecoder(start[0] === 0xff ? 'utf-16le' : 'utf-8').decode(start).includes('\t');
}

/** Shows a fault in the file, and rewords those whose remedy is on this page. @param {string} fault */
function fileFault(fault) {
  const [, line, isUTF8] = fault.match(/line (\d+): the text is not (UTF-8)?/) ?? [];
  if (line) return failure(new Error((isUTF8 ? t.notUTF8 : t.wrongEncoding)(line)));
  return failure(new Error(/sheet ".*" is empty/.test(fault) ? t.emptySheet : fault));
}

/** @param {string} id @param {string} label @param {[string, string][]} options @param {string | undefined} value @param {(value: string) => void} chosen */
const choice = (id, label, options, value, chosen) => h('label', { class: 'row' }, h('span', { class: 'muted' }, label),
  h('select', { id, onchange: (event) => chosen(event.target.value) }, options.map(([key, name]) => h('option', { value: key, selected: key === value }, name))));

/** @param {Record<string, number>} statuses */
function summary(statuses = {}) {
  const found = Object.keys(statusNames).filter((status) => statuses[status] > 0);
  const total = found.reduce((sum, status) => sum + statuses[status], 0);
  return [
    h('div', { class: 'shares' }, found.map((status) => h('span', { class: status, style: { flex: String(statuses[status]) } }))),
    h('table', { id: 'summary' }, h('tbody', null, found.map((status) => h('tr', { 'data-status': status },
      h('td', null, statusBadge(status)), h('td', { class: 'muted' }, meanings[status]),
      h('td', { class: 'number' }, count(statuses[status])), h('td', { class: 'number muted' }, percent(statuses[status] / total)))))),
  ];
}

/** @param {HTMLElement} root @param {import('./app.js').Visit} visit */
export default function show(root, { service, signal }) {
  const sections = sectionsOf(service);
  if (sections.length === 0) return fill(root, heading(t.title, t.lead), empty(t.nothing, t.nothingAdvice));
  const limit = `${count(Math.round(service.max_file_bytes / 2 ** 20 * 10) / 10)} MB`;
  const body = h('div', { class: 'stack' });
  const problem = h('div', { class: 'stack' });
  let step = new AbortController();

  /** Runs a step in place of the last, and shows its failure. @param {(stop: AbortSignal) => Promise<void> | void} next */
  async function go(next) {
    step.abort();
    step = new AbortController();
    fill(problem);
    try {
      await next(step.signal);
    } catch (error) {
      if (error.name === 'AbortError') return;
      if (error.status === 404 || !work) ask();
      fill(problem, failure(error.status === 404 ? new Error(t.expired) : error, work && (() => go(next))));
    }
  }

  /** @param {string} name @param {string} leave @param {...import('./ui.js').Child} content */
  const showCard = (name, leave, ...content) => fill(body, h('section', { class: 'card stack' },
    h('div', { class: 'row spread' }, h('h2', null, name), h('button', { id: 'leave', class: 'quiet', onclick: () => go(ask) }, leave)), content));

  function ask() {
    discard();
    const picker = h('input', { type: 'file', hidden: true, accept: '.xlsx,.xlsm,.csv,.tsv,.txt', onchange: () => receive([...picker.files]) });
    fill(body, h('div', { class: 'empty drop' }, h('h2', null, t.drop), h('p', null, t.limits(limit)),
      h('button', { class: 'primary', onclick: () => picker.click() }, t.browse), picker));
  }

  /** @param {File[]} files */
  const receive = (files) => files.length > 0 && go(async (stop) => {
    discard();
    const [file] = files;
    const format = file.name.toLowerCase().match(/\.(csv|tsv|txt|xlsx|xlsm)$/)?.[1].replace('xlsm', 'xlsx');
    if (files.length > 1) throw new Error(t.oneOnly);
    if (!format) throw new Error(t.wrongType);
    if (file.size > service.max_file_bytes) throw new Error(t.tooLarge(limit));
    showCard(file.name, t.cancel, h('p', { role: 'status' }, t.sending), h('progress'));
    const reading = format === 'xlsx' ? {} : { encoding: 'utf-8' };
    const { id } = await api(`/v1/files?format=${format === 'txt' && await hasTabs(file) ? 'tsv' : format}`, file, { signal: stop });
    work = { path: `/v1/files/${id}`, name: file.name, reading, section: 0, started: false };
    go(preview);
  });

  /** @param {AbortSignal} stop */
  async function preview(stop) {
    work.started = false;
    const { reading } = work;
    const { columns, rows, sheets = [], problem: fault } = await api(`${work.path}/preview`, reading, { signal: stop });
    const reread = (change) => { Object.assign(reading, change); go(preview); };
    let section = sections[work.section];
    let format = 'xlsx';
    const advice = h('p');
    const ticked = () => columns.filter((_, i) => ticks[i].checked);
    const start = h('button', { id: 'start', class: 'primary', onclick: () => go(async (again) => {
      await api(`${work.path}/link`, { ...reading, name: work.name, kind: section.kind, prefix: section.prefix, columns: ticked(), format });
      work.started = true;
      await watch(again);
    }) }, t.start);
    const ticks = columns.map((name) => h('input', { name: 'column', value: name, onchange: mark }));
    const lines = rows.map((cells) => h('tr', null, cells.map((cell) => h('td', { title: cell }, cell))));

    function mark() {
      start.disabled = ticked().length === 0;
      lines.forEach((line) => ticks.forEach((tick, i) => line.cells[i].classList.toggle('chosen', tick.checked)));
    }

    /** @param {import('./sections.js').Section} chosen */
    function choose(chosen) {
      section = chosen;
      work.section = sections.indexOf(chosen);
      const likely = columns.map((name) => columns.length === 1 || likelyHeadings[section.kind].test(name));
      const isClear = likely.filter(Boolean).length === 1;
      ticks.forEach((tick, i) => Object.assign(tick, { type: section.kind === 'org' ? 'radio' : 'checkbox', checked: isClear && likely[i] }));
      fill(advice, t[section.kind]);
      mark();
    }

    const focused = document.activeElement.id;
    showCard(work.name, t.another,
      h('div', { class: 'row options' },
        reading.encoding && choice('encoding', t.encoding, Object.entries(encodings), reading.encoding, (encoding) => reread({ encoding })),
        sheets.length > 1 && choice('sheet', t.sheet, [['', t.firstSheet], ...sheets.map((name) => [name, name])], reading.sheet, (sheet) => reread({ sheet })),
        h('label', { class: 'row muted' },
          h('input', { id: 'no-header', type: 'checkbox', checked: reading.no_header, onchange: (event) => reread({ no_header: event.target.checked }) }), t.noHeader)),
      rows.length === 0 ? fileFault(fault ?? t.noRows) : [
        h('div', { class: 'row spread' }, advice, sectionPicker(sections, choose, work.section)),
        !reading.no_header && !columns.some((name) => likelyHeadings.address.test(name) || /名称|name/i.test(name)) && h('p', { class: 'notice warn' }, t.maybeData),
        h('div', { class: 'scroll preview' }, h('table', null,
          h('thead', null, h('tr', null, columns.map((name, i) => h('th', null, h('label', null, ticks[i], name))))), h('tbody', null, lines))),
        h('div', { class: 'row spread' }, choice('format', t.format, [['xlsx', t.xlsx], ['csv', t.csv]], format, (chosen) => { format = chosen; }), start),
      ]);
    choose(section);
    if (focused) document.getElementById(focused)?.focus();
  }

  /** @param {AbortSignal} stop */
  async function watch(stop) {
    const [words, bar] = [h('p', { role: 'status' }, t.working(0)), h('progress')];
    showCard(work.name, t.cancel, words, bar);
    const { path, name } = work;
    let status;
    while ((status = await api(path, undefined, { signal: stop })).state === 'linking') {
      fill(words, t.working(count(status.rows)));
      bar.value = status.progress;
      await new Promise((resume) => { setTimeout(resume, 150); });
    }
    const back = h('button', { id: 'back', onclick: () => go(preview) }, t.back);
    if (status.state !== 'done') return showCard(name, t.another, fileFault(status.problem), h('div', null, back));
    const save = h('button', { id: 'download', class: 'primary', onclick: () => go(async () => {
      save.disabled = true;
      await download(`${path}/result`, `${name.replace(/\.\w+$/, '')}-${t.suffix}.${status.format}`).finally(() => { save.disabled = false; });
    }) }, t.download);
    const review = service.review && !service.read_only && sections[work.section].kind === 'address' && h('a', { href: '#review' }, t.review);
    showCard(name, t.another, h('p', { class: 'figure', role: 'status' }, t.done(count(status.rows))), summary(status.statuses), h('div', { class: 'row spread' }, back, h('div', { class: 'row' }, review, save)));
    return save.focus();
  }

  // The whole window takes a drop, since a miss would have the browser leave the console for the file.
  for (const type of ['dragover', 'dragleave', 'drop']) {
    addEventListener(type, (event) => {
      event.preventDefault();
      root.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') receive([...event.dataTransfer.files]);
    }, { signal });
  }
  signal.addEventListener('abort', () => step.abort());
  fill(root, heading(t.title, t.lead), problem, body);
  if (!work) return ask();
  return go(work.started ? watch : preview);
}
