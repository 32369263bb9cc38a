// Speaks English, Traditional Chinese and Japanese. Each text is a list in that order.
import common from './text/common.js';
import fields from './text/fields.js';
import reasons from './text/reasons.js';
import rules from './text/rules.js';
import sources from './text/sources.js';
import team from './text/team.js';
import values from './text/values.js';
import watch from './text/watch.js';

const texts = { ...common, ...fields, ...reasons, ...rules, ...sources, ...team, ...values, ...watch };

/** @typedef {keyof typeof texts} Key */

export const languages = { en: 'English', 'zh-TW': '繁體中文', ja: '日本語' };

export function language() {
  const wanted = localStorage.getItem('language') ?? navigator.language;
  return Object.keys(languages).find((code) => code.slice(0, 2) === wanted.slice(0, 2)) ?? 'en';
}

/**
 * Fills in a text's {names}. English may give "one|many", chosen by n.
 * @param {Key} key
 * @param {Record<string, string | number>} [given]
 */
export function t(key, given = {}) {
  const forms = texts[key][Object.keys(languages).indexOf(language())].split('|');
  return forms[given.n === 1 ? 0 : forms.length - 1].replace(/\{(\w+)\}/g, (_, name) => given[name].toLocaleString(language()));
}

/** Looks up a key that is made from data. @param {string} key @param {string} fallback */
export const tOr = (key, fallback) => (Object.hasOwn(texts, key) ? t(/** @type {Key} */ (key)) : fallback);

/** @param {string | number} time */
export const when = (time) => new Date(time).toLocaleString(language(), { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

/** @param {string[]} items */
export const listed = (items) => items.join(language() === 'en' ? ', ' : '、');
