// What a tool gets when an LLM hands it a token. The server says which entry of the config decides.
import { h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { categoryName, listOf, sourceName } from '../state.js';
import { check, select } from '../ui/inputs.js';

/**
 * The controls of one tool.
 * @param {string} tool
 * @param {Api.WriteBack} policy
 * @param {(change: Api.Egress) => unknown} changed
 * @param {string} [source] the one under which the tool is shown
 */
export function writeBackControls(tool, policy, changed, source) {
  const mode = select([['deny', t('write.deny')], ['passthrough', t('write.passthrough')], ['restore', t('write.restore')]], policy.restore_args, {
    ariaLabel: `${t('source.writes')}: ${tool}`,
    onchange: () => changed({ restore_args: mode.value }),
  });
  const others = policy.sources.filter((name) => name !== source);
  /** @param {string} text @param {string} [tone] */
  const note = (text, tone = 'muted') => h('p', `small ${tone}`, text);
  return h('div', 'stack tight', h('code', '', tool), mode, check(t('write.audit'), policy.audit_reveal, (on) => changed({ audit_reveal: on })),
    tool.endsWith('*') && note(t('write.wildcard', { prefix: tool.slice(0, -1) })),
    policy.key && policy.key !== tool && note(t('write.inherited', { key: policy.key }), 'caution'),
    policy.exceptions.length > 0 && note(t('write.exceptions', { keys: listed(policy.exceptions) }), 'caution'),
    others.length > 0 && note(t('write.shared', { names: listed(others.map(sourceName)) }), 'caution'),
    policy.categories && note(t('write.only', { names: listed(listOf(policy.categories).map(categoryName)) })));
}
