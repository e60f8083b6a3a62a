// Asks before an action that changes what others read.
import { texts } from './language.js';
import { h } from './ui.js';

const t = texts({ back: ['Go back', '返回'] });

/**
 * Resolves to true only if the user presses the action's button. Enter alone does not.
 * @param {Element} page Holds the dialog, so that it goes with the page.
 * @param {string} question @param {string} consequence @param {string} action
 * @returns {Promise<boolean>}
 */
export function confirmed(page, question, consequence, action) {
  return new Promise((answer) => {
    const dialog = h('dialog', { 'aria-label': question, onclose: () => { dialog.remove(); answer(dialog.returnValue === 'yes'); } },
      h('div', { class: 'stack' }, h('h2', null, question), h('p', null, consequence), h('div', { class: 'row' },
        h('button', { class: 'primary', onclick: () => dialog.close('yes') }, action),
        h('button', { autofocus: true, onclick: () => dialog.close() }, t.back))));
    page.append(dialog);
    dialog.showModal();
  });
}
