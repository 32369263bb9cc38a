// Charts and lists from the audit log, which holds no values.
import { h } from '../dom.js';
import { language, listed, t, tOr, when } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, state } from '../state.js';
import { badge, button, card, empty, notice, page, table } from '../ui/blocks.js';
import { select } from '../ui/inputs.js';

let hours = '24';

/** @param {number} n */
const figure = (n) => n.toLocaleString(language());

/** @param {Api.Activity} activity */
function series({ series: counts, since, step_hours: step }) {
  const most = Math.max(...counts, 1);
  return h('div', 'stack tight', h('p', 'caption', t('activity.peak', { n: most })), h('ol', 'series', counts.map((n, i) => {
    const caption = `${when(Date.parse(since) + i * step * 3600e3)} · ${figure(n)}`;
    const column = h('li', { title: caption }, h('span', 'unseen', caption));
    column.style.height = n ? `max(3px, ${(100 * n) / most}%)` : '0';
    return column;
  })), h('div', 'spread caption', h('span', '', when(since)), h('span', '', t('activity.now'))));
}

/** The ten largest, and the rest as one. @param {Record<string, number>} counts @param {(key: string) => string} nameOf */
function bars(counts, nameOf) {
  const all = Object.entries(counts).map(([key, n]) => ({ name: nameOf(key), n })).sort((a, b) => b.n - a.n);
  const shown = all.length > 11 ? [...all.slice(0, 10), { name: t('more', { n: all.length - 10 }), n: all.slice(10).reduce((sum, { n }) => sum + n, 0) }] : all;
  const most = Math.max(...shown.map(({ n }) => n));
  return h('ul', 'bars', shown.map(({ name, n }) => {
    const bar = h('span', 'bar');
    bar.style.width = `${(100 * n) / most}%`;
    return h('li', '', h('span', '', name), bar, h('span', '', figure(n)));
  }));
}

/** @param {Api.LogEvent[]} events @param {boolean} denied */
const eventTable = (events, denied) => (events.length
  ? table([t('activity.time'), t('activity.event'), t('activity.who'), t('activity.target'), t(denied ? 'reason' : 'activity.what')], events.map((event) => {
    const categories = listed(event.category.split(',').filter(Boolean).map(categoryName));
    return { cells: [
      h('time', { dateTime: event.ts }, when(event.ts)),
      badge(tOr(`event.${event.event}`, event.event), denied && event.event !== 'config_mended' ? 'danger' : 'good'),
      event.who || '—',
      event.target === 'user_channel' ? t('activity.person') : event.target || '—',
      [denied ? h('code', '', event.reason || '—') : categories, event.count > 1 && h('span', 'muted', ` × ${figure(event.count)}`)],
    ] };
  }))
  : h('p', 'muted', t('activity.none')));

export async function activityPage() {
  const activity = await rpc('activity.get', { hours: Number(hours) });
  const period = select([['24', t('period.day')], ['168', t('period.week')], ['720', t('period.month')]], hours, {
    ariaLabel: t('period'),
    onchange: () => {
      hours = period.value;
      state.refresh();
    },
  });
  /** @param {string} name @param {number} n */
  const total = (name, n) => h('div', 'card figure', h('p', 'small muted', name), h('strong', '', figure(n)));
  return page('activity', [h('div', '', period), button(t('activity.refresh'), state.refresh)],
    activity.damaged_lines > 0 && notice('warn', t('activity.damaged', { n: activity.damaged_lines })),
    h('div', 'columns', total(t('activity.hits'), activity.hits), total(t('activity.reveals'), activity.reveal_count), total(t('activity.denials'), activity.denial_count)),
    activity.hits ? [
      card({ title: t('activity.overTime'), about: t('activity.hitsAbout') }, series(activity)),
      h('div', 'columns', card({ title: t('activity.byCategory') }, bars(activity.by_category, categoryName)),
        card({ title: t('activity.byTool') }, bars(activity.by_tool, (tool) => tool || t('activity.noTool')))),
    ] : card({}, empty('activity', t('activity.empty'), t('activity.emptyAbout'))),
    card({ title: t('activity.reveals'), about: t('activity.revealsAbout') }, eventTable(activity.reveals, false)),
    card({ title: t('activity.denials'), about: t('activity.denialsAbout') }, eventTable(activity.denials, true)));
}
