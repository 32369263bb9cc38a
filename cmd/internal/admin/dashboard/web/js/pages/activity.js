// Charts and lists from the audit log, which holds no values.
import { h } from '../dom.js';
import { language, t, when } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, state } from '../state.js';
import { button, card, empty, notice, page } from '../ui/blocks.js';
import { select } from '../ui/inputs.js';
import { eventName, eventsCard } from './events.js';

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

export async function activityPage() {
  const activity = await rpc('activity.get', { hours: Number(hours) });
  const period = select([['24', t('period.day')], ['168', t('period.week')], ['720', t('period.month')]], hours, {
    ariaLabel: t('period'),
    onchange: () => {
      hours = period.value;
      state.refresh();
    },
  });
  /** @param {'hits' | 'reveals' | 'denials' | 'misses'} name @param {number} n */
  const total = (name, n) => h('div', 'card figure', h('h3', '', t(`activity.${name}`)), h('strong', '', figure(n)), h('p', 'small muted', t(`activity.${name}About`)));
  const lineCounts = Object.entries(activity.by_event).sort((a, b) => b[1] - a[1]);
  return page('activity', [h('div', '', period), button(t('activity.refresh'), state.refresh)],
    activity.damaged_lines > 0 && notice('warn', t('activity.damaged', { n: activity.damaged_lines })),
    h('div', 'columns tiles', total('hits', activity.hits), total('reveals', activity.reveal_count), total('denials', activity.denial_count),
      total('misses', activity.miss_count)),
    activity.hits ? [
      card({ title: t('activity.overTime') }, series(activity)),
      h('div', 'columns', card({ title: t('activity.byCategory') }, bars(activity.by_category, categoryName)),
        card({ title: t('activity.byTool') }, bars(activity.by_tool, (tool) => tool || t('activity.noTool')))),
    ] : card({}, empty('activity', t('activity.empty'), t('activity.emptyAbout'))),
    lineCounts.length > 0 && card({ title: t('activity.lines'), about: t('activity.linesAbout') },
      h('ul', 'row', lineCounts.map(([event, n]) => h('li', { className: 'badge', title: event }, `${eventName(event)}: ${figure(n)}`)))),
    await eventsCard(Number(hours), activity.until));
}
