// The operator's own rules, and the packs that were imported.
import { h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, inForce, state } from '../state.js';
import { badge, button, card, empty, notice, page, table } from '../ui/blocks.js';
import { removeButton } from '../ui/dialog.js';
import { toggle } from '../ui/inputs.js';
import { act } from '../ui/toast.js';
import { pageFailure } from './banner.js';
import { profileSwitch, ruleCount } from './detection.js';
import { importPack } from './pack-import.js';
import { ruleWizard } from './rule-wizard.js';

/** @param {Api.CustomRule} rule */
const ruleRow = (rule) => ({
  className: rule.enabled ? '' : 'off',
  cells: [
    toggle(rule.label, rule.enabled, (enabled) => act(() => rpc('redaction.custom_rules.set_enabled', { id: rule.id, enabled }))),
    [h('strong', '', rule.label), h('p', 'muted', h('code', '', rule.category)),
      rule.enabled && !inForce(rule.id, 'custom') && badge(t('rule.notInForce'), 'warn')],
    rule.pattern === null ? t('rule.keywordCount', { n: rule.keywords.length }) : h('code', '', rule.pattern),
    h('code', '', rule.example),
    h('div', 'row end', button(t('edit'), () => ruleWizard(rule), 'quiet', rule.label),
      removeButton(rule.label, t('rule.removeAbout'), () => rpc('redaction.custom_rules.remove', { id: rule.id }))),
  ],
});

/** @param {Api.Profile} pack */
const packRow = (pack) => ({
  cells: [
    profileSwitch(pack),
    [h('strong', '', pack.label), h('p', 'small muted', pack.problem ?? pack.description)],
    ruleCount(pack),
    listed(pack.categories.slice(0, 6).map(categoryName)) + (pack.categories.length > 6 ? ' …' : ''),
    h('div', 'row end', removeButton(pack.label, t('pack.removeAbout'), () => rpc('redaction.profiles.remove', { name: pack.name }))),
  ],
});

export async function customPage() {
  const { available_profiles: profiles, profiles: switchedOn } = state.settings;
  const packs = profiles.filter((profile) => !profile.builtin && profile.name !== 'custom');
  const add = () => button(t('rule.new'), () => ruleWizard(), 'primary');
  const rules = await rpc('redaction.custom_rules.list').then(({ rules }) => (rules.length
    ? [!switchedOn.includes('custom') && notice('warn', t('rule.unlisted')), table(['', t('rule.label'), t('rule.matches'), t('rule.example'), ''], rules.map(ruleRow))]
    : empty('custom', t('rule.empty'), t('rule.emptyAbout'), add())), pageFailure);
  return page('custom', add(),
    card({}, rules),
    card({ title: t('pack.title'), about: t('pack.about'), actions: button(t('pack.import'), importPack) },
      packs.length > 0 && table(['', t('name'), t('pack.rules'), t('pack.covers'), ''], packs.map(packRow))));
}
