// What the server can link: each of its job's addresses and organisations.
import { texts } from './language.js';
import { h } from './ui.js';

const t = texts({ address: ['Address', '地址'], org: ['Company name', '企业名称'] });

/** @typedef {{kind: 'address' | 'org', prefix: string, rows: number}} Section */

/** @param {import('./app.js').Service} service @returns {Section[]} */
export const sectionsOf = (service) => [
  ...service.addresses.map((section) => ({ ...section, kind: 'address' })),
  ...service.orgs.map((section) => ({ ...section, kind: 'org' })),
];

/** Buttons that choose a section, if there is a choice. @param {Section[]} sections @param {(section: Section) => void} chosen @param {number} [first] */
export function sectionPicker(sections, chosen, first = 0) {
  const buttons = sections.map((section, i) => h('button', {
    type: 'button', 'aria-pressed': String(i === first), 'data-kind': section.kind,
    onclick: () => {
      buttons.forEach((button, j) => button.setAttribute('aria-pressed', i === j));
      chosen(section);
    },
  }, t[section.kind], section.prefix && ` (${section.prefix})`));
  return sections.length > 1 && h('div', { class: 'row', role: 'group' }, buttons);
}
