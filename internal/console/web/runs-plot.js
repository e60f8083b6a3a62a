// A figure of each run, over the days.
import { language } from './language.js';
import { h, svg } from './ui.js';
import { moment, stateName, t, tone } from './runs-texts.js';

const [width, height, left, right, top, bottom] = [500, 170, 58, 478, 12, 142];

/** The least of 1, 2 and 5 times a power of ten that is at least n. @param {number} n */
function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return [1, 2, 5, 10].find((factor) => factor * power >= n) * power;
}

/**
 * @typedef {object} Measure
 * @property {'link_rate' | 'seconds'} field
 * @property {(value: number) => string} format
 * @property {(values: number[]) => number[]} ticks From the bottom of the plot to its top.
 */

/** @param {number[]} rates */
export function rateTicks(rates) {
  const step = [0.01, 0.025, 0.05, 0.1].find((size) => 1 - 4 * size <= Math.min(...rates)) ?? 0.25;
  return [4, 3, 2, 1, 0].map((steps) => 1 - steps * step);
}

/** @param {number[]} seconds */
export function durationTicks(seconds) {
  const most = Math.max(...seconds, 0.4);
  const unit = most < 120 ? 1 : most < 7200 ? 60 : 3600;
  const step = unit * roundUp(most / unit / 4);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
}

/** @param {string} title @param {import('./runs.js').Brief[]} runs Oldest first. @param {Measure} measure */
export function plot(title, runs, { field, format, ticks }) {
  const points = runs.filter((run) => run[field] != null).map((run) => ({ run, time: Date.parse(run.submitted_at), value: run[field] }));
  const card = (content) => h('section', { class: 'card stack', 'data-plot': field },
    h('div', { class: 'row spread' }, h('h2', null, title), points.some(({ run }) => run.state === 'held') && h('span', { class: 'small muted held-key' }, stateName('held'))), content);
  if (points.length === 0) return card(h('p', { class: 'muted' }, t.noPoints));

  const levels = ticks(points.map((point) => point.value));
  const [first, span] = [points[0].time, points.at(-1).time - points[0].time];
  const x = (time) => left + 10 + (right - left - 20) * (span ? (time - first) / span : 0.5);
  const y = (value) => bottom - ((bottom - top) * (value - levels[0])) / (levels.at(-1) - levels[0]);
  const day = (time) => (span < 3 * 86_400_000 ? moment(time) : new Date(time).toLocaleDateString(language, { month: 'short', day: 'numeric' }));
  const dates = span ? [[0, 'start'], [0.5, 'middle'], [1, 'end']] : [[0, 'middle']];
  return card(svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': title },
    levels.map((level) => [
      svg('line', { x1: left, x2: right, y1: y(level), y2: y(level) }),
      svg('text', { x: left - 8, y: y(level) + 4, 'text-anchor': 'end' }, format(level))]),
    dates.map(([share, anchor]) => svg('text', { x: x(first + share * span), y: height - 6, 'text-anchor': anchor }, day(first + share * span))),
    svg('polyline', { points: points.map((point) => `${x(point.time)},${y(point.value)}`).join(' ') }),
    points.map(({ run, time, value }) => svg('a', { href: `#runs/${run.id}`, tabindex: -1 },
      svg('circle', { class: tone(run.state), cx: x(time), cy: y(value), r: run.state === 'published' && points.length > 20 ? 2.5 : 4.5 },
        svg('title', null, `${moment(run.submitted_at)} · ${format(value)} · ${stateName(run.state)}`))))));
}
