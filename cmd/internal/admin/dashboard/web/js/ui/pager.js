// A list that the server gives a hundred rows at a time.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { button, load } from './blocks.js';

const pageSize = 100;

/** @param {(offset: number) => Promise<{ total: number, body: import('../dom.js').Child }>} fetchPage */
export function pager(fetchPage) {
  const body = h('div', 'stack');
  const position = h('p', { className: 'small muted', ariaLive: 'polite' });
  const previous = button(t('pager.previous'), () => show(offset - pageSize));
  const next = button(t('pager.next'), () => show(offset + pageSize));
  const bar = h('div', 'spread', position, h('div', 'row', previous, next));
  let offset = 0;
  let asked = 0;
  let timer = 0;

  /** @param {number} from @returns {Promise<void>} */
  const show = (from) => load(body, async () => {
    const mine = ++asked;
    const { total, body: rows } = await fetchPage(from);
    if (mine !== asked) return rows;
    offset = from;
    previous.disabled = from === 0;
    next.disabled = from + pageSize >= total;
    position.textContent = t('pager.position', { first: from + 1, last: Math.min(from + pageSize, total), total });
    bar.hidden = total === 0;
    return rows;
  });
  function restartSoon() {
    clearTimeout(timer);
    timer = setTimeout(show, 250, 0);
  }
  return { element: h('div', 'stack', bar, body), restart: () => show(0), reload: () => show(offset), restartSoon };
}
