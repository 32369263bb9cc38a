// Tells the operator how a save went.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { state } from '../state.js';
import { button, failure, notice } from './blocks.js';

export const toasts = h('div', { className: 'toasts', ariaLive: 'polite' });

const dismiss = () => button(t('close'), () => fill(toasts));

/** Draws the page again after a save. A warning stays until it is closed. @param {Api.Outcome} outcome */
export async function saved(outcome) {
  await state.refresh();
  const toast = outcome.warning ? notice('warn', outcome.warning, dismiss()) : notice('good', t('saved'));
  fill(toasts, toast);
  if (!outcome.warning) setTimeout(() => toast.remove(), 2500);
}

let queue = Promise.resolve();

/** Saves from a control on the page, after the saves before it. If that fails, the page goes back to what is stored. @param {() => Promise<object>} work */
export function act(work) {
  state.saving++;
  queue = queue.then(work).finally(() => state.saving--).then(saved, async (error) => {
    await state.refresh();
    fill(toasts, failure(error, dismiss()));
  });
  return queue;
}
