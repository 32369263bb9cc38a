// Form controls, each tied to its label.
import { h } from '../dom.js';

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

let made = 0;
const newID = () => `control-${++made}`;

/** A mistake in one control, which a dialog then marks and focuses. */
export class Invalid extends Error {
  /** @param {HTMLElement} control @param {string} message */
  constructor(control, message) {
    super(message);
    this.control = control;
  }
}

// A spelling checker may send what is typed to its maker.
/** @param {string | number} [value] @param {Partial<HTMLInputElement>} [props] */
export const input = (value = '', props = {}) => h('input', { type: 'text', value: String(value), spellcheck: false, autocomplete: 'off', ...props });

/** @param {string} [value] @param {Partial<HTMLTextAreaElement>} [props] */
export const textarea = (value = '', props = {}) => h('textarea', { value, rows: 3, spellcheck: false, autocomplete: 'off', ...props });

/** @param {[string, string][]} options values and their names @param {string} [value] @param {Partial<HTMLSelectElement>} [props] */
export const select = (options, value, props = {}) =>
  h('select', props, options.map(([key, name]) => h('option', { value: key, selected: key === value }, name)));

/** @param {string} label @param {Control} control @param {string} [hint] */
export function field(label, control, hint) {
  control.id ||= newID();
  if (hint) control.setAttribute('aria-describedby', `${control.id}-hint`);
  return h('div', 'field', h('label', { htmlFor: control.id }, label), control, hint && h('p', { id: `${control.id}-hint`, className: 'small muted' }, hint));
}

/** @param {boolean} checked @param {(checked: boolean) => unknown} changed @param {Partial<HTMLInputElement>} [props] */
export function checkbox(checked, changed, props = {}) {
  const box = h('input', { type: 'checkbox', checked, ...props });
  box.onchange = () => changed(box.checked);
  box.onclick = (event) => event.detail < 2; // a double click flips it once
  return box;
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => unknown} changed */
export const toggle = (label, checked, changed) => checkbox(checked, changed, { role: 'switch', ariaLabel: label });

/** @param {import('../dom.js').Child} label @param {boolean} checked @param {(checked: boolean) => unknown} changed */
export const check = (label, checked, changed) => h('label', { className: 'check', onclick: (event) => event.detail < 2 }, checkbox(checked, changed), h('span', '', label));

/**
 * Boxes that add their values to a set, and take them out.
 * @param {string} legend
 * @param {[string, import('../dom.js').Child][]} options
 * @param {Set<string>} chosen
 * @param {(value: string, on: boolean) => void} [changed]
 */
export const checks = (legend, options, chosen, changed) => h('fieldset', '', h('legend', '', legend), h('div', 'checks',
  options.map(([value, label]) => check(label, chosen.has(value), (on) => {
    chosen[on ? 'add' : 'delete'](value);
    changed?.(value, on);
  }))));

/**
 * Radio buttons, as cards.
 * @template {string} Value
 * @param {string} legend
 * @param {[Value, string, string][]} options each a value, its name and a line about it
 * @param {Value} value
 * @param {(value: Value) => unknown} changed
 */
export const choices = (legend, options, value, changed) => h('fieldset', '', h('legend', '', legend), h('div', 'choices',
  options.map(([key, name, about]) => h('label', 'choice',
    h('input', { type: 'radio', name: legend, value: key, checked: key === value, onchange: () => changed(key) }),
    h('span', '', h('strong', '', name), h('p', 'small muted', about))))));

/** @param {{ value: string }} control */
export const lines = (control) => control.value.split('\n').map((line) => line.trim()).filter(Boolean);

/** A list of names, which may also be typed with commas. @param {{ value: string }} control */
export const words = (control) => control.value.normalize('NFKC').split(/[\s,、]+/).filter(Boolean);

/**
 * Terms that stand one to a line, or between commas. A term in double quotes keeps its commas.
 * @param {{ value: string }} control
 */
export const terms = (control) => (control.value.match(/\s*"[^\n]+?"[ ]*(?=[,，、;；\t\n]|$)|[^,，、;；\t\n]+/g) ?? [])
  .map((term) => term.trim().replace(/^"(.+)"$/, '$1')).filter(Boolean);

/** Writes terms as {@link terms} reads them. @param {string[]} list */
export const termLines = (list) => list.map((term) => (/[,，、;；\t]|^".+"$/.test(term) ? `"${term}"` : term)).join('\n');

/** Reads "name = value" lines. @param {Control} control @param {string} problem */
export function pairs(control, problem) {
  return Object.fromEntries(lines(control).map((line) => {
    const [, name, value] = line.match(/^(.+?)\s*[=＝]\s*(.+)$/) ?? [];
    if (!name) throw new Invalid(control, problem);
    return [name, value];
  }));
}

/** @param {object} [table] */
export const pairLines = (table = {}) => Object.entries(table).map(([name, value]) => `${name} = ${value}`).join('\n');
