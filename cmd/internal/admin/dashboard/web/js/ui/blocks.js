// The pieces that pages are made of.
import { fill, h, icon } from '../dom.js';
import { t } from '../i18n.js';

/** @typedef {import('../dom.js').Child} Child */
/** @typedef {'' | 'good' | 'warn' | 'danger'} Tone */

/** @param {import('../dom.js').PageName} name @param {Child} actions @param {...Child} body */
export const page = (name, actions, ...body) => h('div', `page ${name}`,
  h('header', 'spread', h('div', '', h('h1', { tabIndex: -1 }, t(`nav.${name}`)), h('p', 'muted', t(`lead.${name}`))), h('div', 'row', actions)), ...body);

/** @param {{ title?: string, about?: string, actions?: Child }} head @param {...Child} body */
export const card = ({ title, about, actions }, ...body) => h('section', 'card stack',
  title && h('header', 'spread', h('div', '', h('h2', '', title), about && h('p', 'muted', about)), h('div', 'row', actions)), ...body);

/** @param {import('../dom.js').PageName} picture @param {string} title @param {string} about @param {Child} [action] */
export const empty = (picture, title, about, action) => h('div', 'empty', icon(picture), h('h3', '', title), h('p', 'muted', about), action);

/** @param {Tone} tone @param {...Child} body */
export const notice = (tone, ...body) => h('div', { className: `notice ${tone}`, role: tone === 'danger' ? 'alert' : 'status' }, ...body);

/** Whoever filled in a form has no use for the line that a key would have had. @param {unknown} error @param {Child} [action] */
export const failure = (error, action) => notice('danger',
  h('p', '', String(error instanceof Error ? error.message : error).replace(/^.*\.toml:\d+: redaction\./gm, '')), action);

/** @param {string} text @param {Tone} [tone] */
export const badge = (text, tone = '') => h('span', `badge ${tone}`, text);

/** @param {string} summary @param {...Child} body */
export const disclosure = (summary, ...body) => h('details', '', h('summary', '', summary), h('div', 'stack', ...body));

/** A narrow window stacks a row's cells, each under its own heading. @param {HTMLElement} cell @param {string} heading */
function labelled(cell, heading) {
  if (heading) cell.dataset.heading = heading;
  return cell;
}

/** @param {string[]} headings "" for a column of controls @param {{ cells: Child[], className?: string }[]} rows */
export const table = (headings, rows) => h('div', 'scroll', h('table', '',
  h('thead', '', h('tr', '', headings.map((heading) => h('th', { scope: 'col' }, heading || h('span', 'unseen', t('controls')))))),
  h('tbody', '', rows.map(({ cells, className }) => h('tr', className, cells.map((cell, i) => labelled(h('td', '', cell), headings[i])))))));

/** Runs work unless the control is already at it. It stays enabled, so it keeps the focus. @param {HTMLElement} control @param {() => unknown} work */
export async function whileBusy(control, work) {
  if (control.ariaBusy === 'true') return;
  control.ariaBusy = 'true';
  try {
    await work();
  } finally {
    control.ariaBusy = 'false';
  }
}

/** @param {string} label @param {() => unknown} work @param {string} [className] @param {string} [subject] what it acts on, for a screen reader */
export function button(label, work, className = '', subject) {
  const control = h('button', { type: 'button', className, ariaLabel: subject ? `${label}: ${subject}` : null }, label);
  control.onclick = (event) => {
    // The second click of a double click may land on a button that was drawn in the first one's place.
    if (event.detail > 1) return;
    pressed.last = control;
    whileBusy(control, work);
  };
  return control;
}

/** The button that was pressed last, by which a dialog can be opened again. */
export const pressed = { last: /** @type {HTMLElement | undefined} */ (undefined) };

/** @type {WeakMap<Element, object>} */
const loads = new WeakMap();

/** Fills an area with what work makes, or with its error, unless a later call has overtaken it. @param {HTMLElement} area @param {() => Promise<Child>} work */
export async function load(area, work) {
  const mine = {};
  loads.set(area, mine);
  area.ariaBusy = 'true';
  if (!area.firstChild) fill(area, h('p', 'small muted', t('working')));
  const made = await work().catch((error) => failure(error));
  if (loads.get(area) !== mine) return;
  fill(area, made);
  area.ariaBusy = 'false';
}
