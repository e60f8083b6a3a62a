// The shell: signing in, and moving between pages.
import { language, texts } from './language.js';
import { api, failure, fill, h, token } from './ui.js';

/**
 * @typedef {object} Service What GET /v1/service answers.
 * @property {{prefix: string, rows: number}[]} addresses
 * @property {{prefix: string, rows: number}[]} orgs
 * @property {boolean} store
 * @property {boolean} fleet
 * @property {boolean} review
 * @property {boolean} read_only
 * @property {number} max_file_bytes
 */

/**
 * @typedef {object} Visit What a page's default export gets, after the element to fill.
 * @property {Service} service
 * @property {AbortSignal} signal Aborted when the user leaves.
 * @property {string[]} path What follows the page's name in the URL, as in #runs/12.
 */

// Each is a module of the same name.
const pages = texts({
  try: ['Try', '试一试'],
  file: ['File', '文件'],
  runs: ['Runs', '运行'],
  review: ['Review', '审核'],
  identity: ['Identity', '身份'],
});

const t = texts({
  signIn: ['Sign in', '登录'],
  signOut: ['Sign out', '退出'],
  token: ['Access token', '访问令牌'],
  ask: ['Whoever runs this server has the token. It is kept until you close this tab.', '请向服务器管理员索取令牌。关闭此标签页后需重新登录。'],
  wrong: ['That is not the token. Check it and try again.', '令牌不正确，请核对后重试。'],
  loading: ['Loading…', '正在加载…'],
});

const [nav, main, account] = ['nav', 'main', '#account'].map((selector) => document.querySelector(selector));
let visit = new AbortController();

/** @returns {AbortSignal} */
function leavePage() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

/** @param {boolean} refused */
function showSignIn(refused) {
  leavePage();
  token.forget();
  const secret = h('input', { id: 'token', type: 'password', required: true, autocomplete: 'current-password' });
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = secret.value.trim();
    if (!/^[!-~]+$/.test(typed)) return showSignIn(true); // a header could not hold it
    token.set(typed);
    return showPage();
  };
  fill(nav);
  fill(account);
  fill(main, h('form', { class: 'card sign-in stack', onsubmit },
    h('h1', null, t.signIn), h('p', { class: 'muted' }, t.ask), h('label', null, t.token, secret),
    refused && h('p', { class: 'notice bad', role: 'alert' }, t.wrong), h('button', { class: 'primary' }, t.signIn)));
  secret.focus();
}

function signOut() {
  dispatchEvent(new Event('signout')); // while pages still have the token to tidy up with
  token.forget();
  location.reload();
}

async function showPage() {
  const signal = leavePage();
  try {
    /** @type {Service} */
    const service = await api('/v1/service', undefined, { signal });
    const [asked, ...path] = location.hash.slice(1).split('/').map(decodeURIComponent);
    const hasTables = [...service.addresses, ...service.orgs].some((section) => section.rows > 0);
    const home = service.fleet && !hasTables ? 'runs' : 'try';
    const name = Object.hasOwn(pages, asked) ? asked : home;
    document.title = `${pages[name]} · guiyi`;
    fill(nav, Object.entries(pages).map(([page, title]) => h('a', { href: `#${page}`, 'aria-current': page === name && 'page' }, title)));
    fill(account, token.get() && h('button', { class: 'quiet', onclick: signOut }, t.signOut));
    const page = await import(`./${name}.js`);
    signal.throwIfAborted();
    const root = h('div', { class: 'stack', 'data-page': name });
    fill(main, root);
    await page.default(root, { service, signal, path });
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error, showPage));
  }
}

document.documentElement.lang = language === 'zh' ? 'zh-CN' : 'en';
fill(main, h('p', { class: 'muted' }, t.loading));
addEventListener('hashchange', showPage);
addEventListener('unauthorised', () => showSignIn(token.get() !== null));
showPage();
