// The model's card: download, progress, cancel and removal.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { state } from '../state.js';
import { badge, button, card, failure, notice } from '../ui/blocks.js';
import { openDialog, removeButton } from '../ui/dialog.js';
import { toasts } from '../ui/toast.js';

/** @param {number} bytes */
const megabytes = (bytes) => Math.round(bytes / 1e6);

/** @param {'redaction.model.install' | 'redaction.model.cancel'} method */
const order = (method) => rpc(method).then(state.refresh, (error) => fill(toasts, failure(error)));

/** Says why a profile cannot be switched on yet. @param {Api.Model} model */
export function offerModel(model) {
  openDialog(t('model.first'), [{
    body: () => h('p', 'muted', model.platform_supported ? t('model.firstAbout', { size: megabytes(model.size_bytes) }) : model.reason),
    label: () => t(model.platform_supported ? 'model.download' : 'close'),
    next: async () => {
      if (!model.platform_supported) return;
      await rpc('redaction.model.install');
      location.hash = '#/detection';
      await state.refresh();
      document.querySelector('progress')?.scrollIntoView({ block: 'center' });
    },
  }], { narrow: true });
}

/** A bar that follows the download for as long as it is on the page. @param {Api.Model} model */
function progressBar(model) {
  const bar = h('progress', { ariaLabel: t('model.downloading') });
  const caption = h('p', 'small muted');
  /** @param {Api.Model} now */
  function show(now) {
    const { done_bytes: done = 0, total_bytes: total = 1 } = now.progress ?? {};
    bar.value = done / (total || 1);
    caption.textContent = t('model.progress', { done: megabytes(done), size: megabytes(total) });
    if (now.state !== 'downloading') return;
    setTimeout(async () => {
      const next = bar.isConnected && (await rpc('redaction.model.status').catch(() => now));
      if (next) next.state === 'downloading' ? show(next) : state.refresh();
    }, 500);
  }
  show(model);
  return h('div', 'stack tight', bar, caption);
}

export async function modelCard() {
  const model = await rpc('redaction.model.status');
  const downloading = model.state === 'downloading';
  const action = downloading
    ? button(t('cancel'), () => order('redaction.model.cancel'))
    : model.platform_supported && !model.installed && button(t(model.error ? 'retry' : model.progress ? 'model.resume' : 'model.download'), () => order('redaction.model.install'), 'primary');
  const remove = !downloading && !model.own_model && (model.installed || model.progress)
    && removeButton(t('model.title'), t('model.removeAbout'), () => rpc('redaction.model.remove'));
  return card({ title: t('model.title'), about: t('model.about'), actions: [remove, action] },
    h('div', 'row small muted', badge(t(`model.${model.state}`), model.installed ? 'good' : model.error ? 'danger' : ''),
      !model.installed && model.platform_supported && t('model.size', { size: megabytes(model.size_bytes) }),
      model.p50_latency_ms !== null && t('model.latency', { ms: Math.round(model.p50_latency_ms) })),
    model.progress && progressBar(model),
    model.error && notice('danger', h('strong', '', t('model.cause')), h('p', '', model.error), h('p', '', t('model.causeAbout'))),
    !model.platform_supported && notice('warn', t('model.unsupported'), h('p', '', model.reason)));
}
