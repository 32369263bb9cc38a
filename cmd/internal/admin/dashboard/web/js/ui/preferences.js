// The language and the theme, which the browser remembers.
import { h } from '../dom.js';
import { language, languages, t } from '../i18n.js';
import { select } from './inputs.js';

export const brand = () => h('div', 'brand', h('img', { src: 'icon.svg', alt: '', width: 26, height: 26 }), 'redactkit');

const theme = () => localStorage.getItem('theme') ?? 'auto';

export function applyPreferences() {
  document.documentElement.lang = language();
  document.documentElement.dataset.theme = theme();
}

/** @param {() => void} changed @param {HTMLElement} [more] */
export function preferences(changed, more) {
  /** @param {'language' | 'theme'} name @param {[string, string][]} options @param {string} value */
  const menu = (name, options, value) => select(options, value, {
    name,
    ariaLabel: t(name),
    onchange: (event) => {
      localStorage.setItem(name, /** @type {HTMLSelectElement} */ (event.target).value);
      applyPreferences();
      changed();
    },
  });
  return h('div', 'preferences',
    menu('language', Object.entries(languages), language()),
    menu('theme', [['auto', t('theme.auto')], ['light', t('theme.light')], ['dark', t('theme.dark')]], theme()), more);
}
