// What every page shares: words, elements and calls to the API.
import { faultText } from './faults.js';
import { language, texts } from './language.js';

const t = texts({
  unreachable: ['The server cannot be reached. Check that it is running.', '无法连接服务器，请确认它仍在运行。'],
  failed: ['That did not work', '操作未成功'],
  retry: ['Try again', '重试'],
});

export const levelNames = texts({
  province: ['Province', '省'], city: ['City', '市'], county: ['District', '区县'], town: ['Town', '街道乡镇'],
  community: ['Community', '社区'], road: ['Road', '道路'], road_no: ['Number', '门牌号'], aoi: ['Estate', '小区'],
  sub_aoi: ['Section', '分区'], building: ['Building', '楼栋'], unit: ['Unit', '单元'], room: ['Room', '房号'],
});

export const statusNames = texts({
  linked: ['Linked', '已关联'], partial: ['Partly linked', '部分关联'], ambiguous: ['Ambiguous', '有歧义'],
  unlinked: ['Not linked', '未关联'], invalid: ['Invalid', '无效'], rejected: ['Rejected', '已排除'], null: ['Empty', '空值'],
});

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | EventListener | Record<string, string>>} Attributes */

/** @param {Child[]} children @returns {(Node | string)[]} */
const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** Replaces an element's children. Strings are always text. @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

/** @param {Element} element @param {Attributes | null} attributes @param {Child[]} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.entries(value).forEach(([property, setting]) => element.style.setProperty(property, setting));
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  fill(element, children);
  return element;
}

/** Makes an element. @param {string} tag @param {Attributes | null} [attributes] @param {...Child} children @returns {HTMLElement} */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

/** Makes an SVG element. @param {string} tag @param {Attributes | null} [attributes] @param {...Child} children @returns {SVGElement} */
export const svg = (tag, attributes, ...children) => build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {number} n */
export const count = (n) => n.toLocaleString(language);

/** @param {number} share From 0 to 1. */
export const percent = (share) => share.toLocaleString(language, { style: 'percent', maximumFractionDigits: 1 });

/** @param {string} title @param {string} lead */
export const heading = (title, lead) => h('header', { class: 'heading' }, h('h1', null, title), h('p', null, lead));

/** @param {string} status A link_status or an org_status. */
export const statusBadge = (status) => h('span', { class: `badge ${status}` }, statusNames[status] ?? status);

/** Says that there is nothing to show, and what to do about it. @param {string} title @param {...Child} advice */
export const empty = (title, ...advice) => h('div', { class: 'empty' }, h('h2', null, title), h('p', null, advice));

/** Shows a failure, unless the call was only abandoned. @param {Error} error @param {() => void} [retry] */
export function failure(error, retry) {
  return error.name !== 'AbortError' && h('div', { class: 'notice bad', role: 'alert' },
    h('strong', null, t.failed), h('p', null, faultText(error.message)), retry && h('button', { type: 'button', onclick: () => retry() }, t.retry));
}

// A cookie would also go to every other port of this host. The tab's own storage goes nowhere.
export const token = {
  get: () => sessionStorage.getItem('token'),
  /** @param {string} secret */
  set: (secret) => sessionStorage.setItem('token', secret),
  forget: () => sessionStorage.removeItem('token'),
};

/**
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal]
 * @property {boolean} [keepalive] Lets the call outlive the tab.
 * @property {string} [method] POST by default if there is a body, and otherwise GET.
 */

/**
 * Calls the API. A refusal is thrown as an Error with its `status`.
 * @param {string} path @param {object | Blob} [body] @param {CallOptions} [options] @returns {Promise<Response>}
 */
async function call(path, body, { signal, keepalive, method = body ? 'POST' : 'GET' } = {}) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  // The path is made relative, for a proxy that serves the console under a prefix.
  const response = await fetch(`.${path}`, { method, headers, signal, keepalive, body: body instanceof Blob ? body : JSON.stringify(body) })
    .catch((error) => { throw signal?.aborted ? error : new Error(t.unreachable); });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event('unauthorised'));
  const problem = await response.json().catch(() => ({}));
  const message = [problem.detail ?? `${response.status} ${response.statusText}`, ...(problem.errors ?? []).map((cause) => cause.message)].join(': ');
  throw Object.assign(new Error(message), { status: response.status });
}

/** Returns the API's JSON answer. @param {string} path @param {object | Blob} [body] @param {CallOptions} [options] */
export async function api(path, body, options) {
  const response = await call(path, body, options);
  return response.status === 204 ? null : response.json();
}

/** Saves the API's answer as a file. @param {string} path @param {string} name @param {object} [body] */
export async function download(path, name, body) {
  const href = URL.createObjectURL(await (await call(path, body)).blob());
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Calls back as the user types, but not with the letters that an input method is still composing.
 * @param {HTMLInputElement} input @param {() => void} typed
 */
export function onTyped(input, typed) {
  input.addEventListener('input', (event) => event.isComposing || typed());
  input.addEventListener('compositionend', typed);
}

/** Adds a page's own style sheet. @param {string} name @returns {Promise<Event>} */
export function styleSheet(name) {
  return new Promise((done) => document.head.append(h('link', { rel: 'stylesheet', href: `console/${name}`, onload: done, onerror: done })));
}
