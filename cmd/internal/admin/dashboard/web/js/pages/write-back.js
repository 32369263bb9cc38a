// What a tool gets when a model hands it a token.
import { h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { categoryName, listOf, state } from '../state.js';
import { check, select } from '../ui/inputs.js';

/** @param {Api.Egress} [rule] */
const modeOf = (rule) => ({ true: 'restore', false: 'passthrough' })[String(rule?.restore_args)] ?? String(rule?.restore_args ?? 'deny');

/** Keys that were set apart by hand show as the most that any of them allows. @param {string[]} keys @returns {Api.Egress} */
export function policyOf(keys) {
  const rules = keys.map((key) => state.settings.tool_egress[key]);
  return {
    restore_args: ['restore', 'passthrough'].find((mode) => rules.some((rule) => modeOf(rule) === mode)) ?? 'deny',
    audit_reveal: rules.length > 0 && rules.every((rule) => rule?.audit_reveal),
    categories: rules.every((rule) => rule?.categories) ? rules[0]?.categories : undefined,
  };
}

/** @param {string} name @param {Api.Egress} policy @param {(change: Api.Egress) => unknown} changed */
export function writeBackControls(name, policy, changed) {
  const mode = select([['deny', t('write.deny')], ['passthrough', t('write.passthrough')], ['restore', t('write.restore')]], modeOf(policy), {
    ariaLabel: `${t('source.writes')}: ${name}`,
    onchange: () => changed({ restore_args: mode.value }),
  });
  return h('div', 'stack tight', mode, check(t('write.audit'), Boolean(policy.audit_reveal), (on) => changed({ audit_reveal: on })),
    policy.categories && h('p', 'small muted', t('write.only', { names: listed(listOf(policy.categories).map(categoryName)) })));
}
