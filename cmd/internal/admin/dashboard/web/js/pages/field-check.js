// Shows what each entry of a field rule did to the real source, or to a pasted result.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { badge, notice, table } from '../ui/blocks.js';

/** @type {Record<Api.CheckedEntry['status'], import('../ui/blocks.js').Tone>} */
const tones = { masked: 'good', empty: '', unchecked: '', no_table: 'warn', no_column: 'warn', no_match: 'warn', unreadable: 'warn' };

/** @param {Api.CheckedEntry} entry */
export const isDoubtful = (entry) => tones[entry.status] === 'warn';

/** @param {Api.CheckedEntry} entry */
const verdict = ({ status, hits }) => t(`check.${status}`, { n: hits });

/** @param {Api.CheckedEntry[]} entries */
export const checkTable = (entries) => table([t('check.entry'), t('check.result')], entries.map((entry) => ({
  cells: [h('code', '', entry.entry), [badge(verdict(entry), tones[entry.status]), h('p', 'small muted', [entry.where, entry.problem].filter(Boolean).join(' · '))]],
})));

/** One line for a rule in a list. It is green only if every entry masked real values. @param {Api.CheckedEntry[]} entries */
export function checkSummary(entries) {
  const doubtful = entries.filter(isDoubtful);
  if (doubtful.length) {
    return notice('warn', doubtful.map((entry) => h('p', '', h('code', '', entry.entry), ` ${verdict(entry)}`, entry.problem && ` (${entry.problem})`)));
  }
  const unproven = entries.find(({ status }) => status !== 'masked');
  return h('div', 'row', unproven ? badge(verdict(unproven)) : badge(t('check.allMasked'), 'good'));
}
