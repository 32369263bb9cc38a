// The profiles that are in force, the model, and the few general settings.
import { h } from '../dom.js';
import { listed, t, tOr } from '../i18n.js';
import { rpc } from '../rpc.js';
import { listOf, state, update } from '../state.js';
import { badge, button, card, page } from '../ui/blocks.js';
import { confirm, openDialog } from '../ui/dialog.js';
import { field, input, lines, textarea, toggle } from '../ui/inputs.js';
import { act } from '../ui/toast.js';
import { modelCard, offerModel } from './model.js';

/** @param {Api.Profile} profile */
export const profileName = (profile) => (profile.builtin || profile.name === 'custom' ? tOr(`profile.${profile.name}`, profile.label) : profile.label);

/** @param {Api.Profile} profile */
export const profileSwitch = (profile) => toggle(profileName(profile), state.settings.profiles.includes(profile.name), async (on) => {
  const model = on && profile.requires_model ? await rpc('redaction.model.status').catch(() => undefined) : undefined;
  if (model && !model.installed) return state.refresh().then(() => offerModel(model));
  return act(() => rpc('redaction.profiles.set_enabled', { name: profile.name, enabled: on }));
});

/** Counts the rules of a set, and those of them that the engine runs. @param {Api.Profile} profile */
export function ruleCount(profile) {
  if (profile.problem) return badge(t('broken'), 'danger');
  const total = profile.rule_count;
  if (!state.settings.profiles.includes(profile.name)) return badge(t('rules.off', { n: total }));
  const n = Object.values(state.settings.protection.rules).filter((name) => name === profile.name).length;
  return badge(t('rules.inForce', { n, total }), n ? 'good' : 'warn');
}

/** @param {Api.Profile} profile */
const tile = (profile) => h('li', '',
  h('div', 'spread', h('h3', '', profileName(profile)), profileSwitch(profile)),
  h('p', 'small muted', profile.problem ?? (profile.description || tOr(`about.${profile.name}`, ''))),
  h('div', 'row',
    ruleCount(profile),
    profile.requires_model && badge(t('model.needed'), 'warn')));

function editSettings() {
  const seen = state.settings;
  const allow = textarea(listOf(seen.allow).join('\n'), { rows: 5, placeholder: 'support@example.com' });
  const hours = input(seen.vault_ttl_hours, { type: 'number', min: '0', max: '1000000', required: true });
  openDialog(t('settings.title'), [{
    body: () => [field(t('settings.allow'), allow, t('settings.allowHint')), field(t('settings.ttl'), hours, t('settings.ttlHint'))],
    next: (overwrite) => update({ allow: lines(allow), vault_ttl_hours: Number(hours.value) }, overwrite ? null : seen),
  }]);
}

export async function detectionPage() {
  const { enabled, protection, available_profiles: profiles, allow, vault_ttl_hours: hours } = state.settings;
  const switchOff = () => confirm(t('off.ask'), t('off.about'), t('off.do'), () => update({ enabled: false }, null));
  /** @param {string} name @param {string} value */
  const fact = (name, value) => h('div', '', h('p', 'caption', name), h('p', '', value));
  return page('detection', protection.state === 'on' && badge(t('on', { n: Object.keys(protection.rules).length }), 'good'),
    card({ title: t('profiles.title'), about: t('profiles.about') }, h('ul', 'profiles', profiles.map(tile))),
    await modelCard(),
    card({ title: t('settings.title'), actions: [enabled && button(t('off.do'), switchOff, 'quiet'), button(t('edit'), editSettings, '', t('settings.title'))] },
      h('div', 'columns', fact(t('settings.allow'), listed(listOf(allow).slice(0, 8)) + (allow.length > 8 ? ' …' : '') || t('none')),
        fact(t('settings.kept'), hours === 0 ? t('settings.forever') : t('hours', { n: hours })))));
}
