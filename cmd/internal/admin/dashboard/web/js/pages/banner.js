// The banner that stands over every page while tool results are not being masked.
import { h } from '../dom.js';
import { t, when } from '../i18n.js';
import { rpc } from '../rpc.js';
import { state, update } from '../state.js';
import { button, failure, notice } from '../ui/blocks.js';
import { act } from '../ui/toast.js';
import { mendButton } from './mend.js';

/** Why a page cannot be shown, with the editor if the fault is in a file that it has. @param {Error} error */
export const pageFailure = (error) =>
  failure(error, /(config|^profiles\/.+)\.toml:\d/m.test(error.message) ? mendButton() : button(t('retry'), state.refresh));

/** Offers to switch off each rule set that is on and may be what is broken. @param {Api.Settings} settings */
function suspects({ available_profiles: all, profiles, poison }) {
  const lacksModel = /\bmodel\b/.test(poison?.reason ?? '');
  return all.filter((profile) => profiles.includes(profile.name) && (profile.problem || (profile.requires_model && lacksModel)))
    .map(({ name }) => button(t('poison.switchOff', { name }), () => act(() => rpc('redaction.profiles.set_enabled', { name, enabled: false }))));
}

/** @param {Api.Settings} settings */
export function banner(settings) {
  const { poison, protection } = settings;
  if (state.unreachable) return notice('danger', h('h2', '', t('unknown.title')), h('p', '', t('error.offline')));
  if (poison) {
    return notice('danger', h('h2', '', t('poison.title')), h('pre', { tabIndex: 0 }, poison.reason),
      h('p', '', t('poison.since', { time: when(poison.since) })), h('div', 'row', mendButton(), suspects(settings)));
  }
  if (protection.state === 'off') {
    return notice('warn', h('h2', '', t('off.title')), h('p', '', t('off.about')), button(t('off.on'), () => act(() => update({ enabled: true }, null))));
  }
  return protection.state === 'nothing' && notice('warn', h('h2', '', t('nothing.title')), h('p', '', t('nothing.about')));
}
