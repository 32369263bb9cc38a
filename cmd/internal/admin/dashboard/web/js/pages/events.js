// The lines of the logs, with a filter and pages.
import { h } from '../dom.js';
import { listed, t, tOr, when } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName } from '../state.js';
import { badge, card, table } from '../ui/blocks.js';
import { field, input, select } from '../ui/inputs.js';
import { pager } from '../ui/pager.js';

/** The filter outlasts a redrawing of the page. */
const filter = { kind: '', search: '' };

/** @type {Record<string, import('../ui/blocks.js').Tone>} */
const tones = { denial: 'danger', miss: 'warn', config: 'warn' };

/** @param {string} event */
export const eventName = (event) => tOr(`event.${event}`, event);

/** @param {Api.LogEvent} event */
function row(event) {
  const categories = listed(event.category.split(',').filter(Boolean).map(categoryName));
  return { cells: [
    h('time', { dateTime: event.ts }, when(event.ts)),
    badge(eventName(event.event), tones[event.kind]),
    event.who || '—',
    event.target === 'user_channel' ? t('activity.person') : event.target || '—',
    [
      event.reason && h('p', { title: event.reason }, tOr(`reason.${event.reason}`, event.reason)),
      h('p', event.reason ? 'small muted' : '', [categories, event.detail].filter(Boolean).join(' · '), event.count > 1 && ` × ${event.count}`),
    ],
  ] };
}

/** @param {number} hours @param {string} until the end of the period, which keeps the pages from shifting */
export async function eventsCard(hours, until) {
  const headings = [t('activity.time'), t('activity.event'), t('activity.who'), t('activity.target'), t('activity.what')];
  const pages = pager(async (offset) => {
    const { events, total } = await rpc('activity.events', { hours, until, ...filter, offset });
    return { total, body: total ? table(headings, events.map(row)) : h('p', 'muted', t('activity.none')) };
  });
  const kinds = /** @type {const} */ (['reveal', 'denial', 'miss', 'config', 'masked', 'other']);
  const kind = select([['', t('events.all')], ...kinds.map((name) => /** @type {[string, string]} */ ([name, t(`events.${name}`)]))], filter.kind);
  const search = input(filter.search, { placeholder: 'helpdesk' });
  kind.onchange = () => {
    filter.kind = kind.value;
    pages.restart();
  };
  search.oninput = () => {
    filter.search = search.value;
    pages.restartSoon();
  };
  await pages.restart();
  return card({ title: t('events.title'), about: t('events.about') },
    h('div', 'columns', field(t('events.kind'), kind), field(t('events.search'), search)), pages.element);
}
