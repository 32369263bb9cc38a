// The rules that mask whole columns, and any other rule that the config itself holds.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, inForce, listOf, sourceName, sourceOf, state, update } from '../state.js';
import { badge, button, card, empty, load, page } from '../ui/blocks.js';
import { openDialog, removeButton } from '../ui/dialog.js';
import { dryRun } from '../ui/dry-run.js';
import { toggle } from '../ui/inputs.js';
import { act } from '../ui/toast.js';
import { encodings } from './column-picker.js';
import { checkSummary } from './field-check.js';
import { fieldForm } from './field-form.js';

/** @param {Api.Rule} rule */
const isFieldRule = (rule) => rule.type === 'db_field' || rule.type === 'json_path';

let checking = Promise.resolve();

/** Says what a rule does to the real source. Rules are checked one by one, while the page is shown. @param {string} id @param {Api.Rule} rule */
function status(id, rule) {
  if (!inForce(id, '')) return h('div', 'row', badge(t('rule.notInForce'), rule.enabled === false ? '' : 'warn'));
  if (!isFieldRule(rule)) return false;
  const area = h('div');
  load(area, () => new Promise((resolve, reject) => {
    setTimeout(() => {
      checking = checking.then(async () => resolve(area.isConnected && checkSummary((await rpc('field_rules.check', { id, encodings })).entries))).catch(reject);
    });
  }));
  return area;
}

/** @param {[string, Api.Rule]} entry */
function item([id, rule]) {
  const seen = state.settings;
  const covers = listOf(rule.fields ?? rule.paths);
  const kind = rule.type === 'db_field' ? sourceName(sourceOf(rule)) : rule.type === 'json_path' ? t('field.path') : rule.type;
  return h('li', 'spread',
    rule.type && toggle(id, rule.enabled !== false, (on) => act(() => update({ rules: { [id]: { ...rule, enabled: on ? null : false } } }, seen))),
    h('div', 'stack tight grow',
      h('div', 'row', h('h3', '', id), kind && badge(String(kind)), rule.category && badge(categoryName(rule.category))),
      h('p', 'muted', covers.length > 0 && h('code', '', rule.match_tool ? `${rule.match_tool} → ` : '', covers.slice(0, 8).join(', '), covers.length > 8 && ' …')),
      status(id, rule)),
    h('div', 'row',
      isFieldRule(rule) && button(t('edit'), () => fieldForm(id), 'quiet', id),
      removeButton(id, t('rule.removeAbout'), (overwrite) => update({ rules: { [id]: null } }, overwrite ? null : seen))));
}

function trySample() {
  const form = dryRun();
  openDialog(t('try.title'), [{ body: () => form.element, label: () => t('close') }], { disposable: true });
}

/** @param {string} source shows only that source's rules */
export async function fieldsPage(source) {
  const all = Object.entries(state.settings.rules);
  const shown = all.filter(([, rule]) => isFieldRule(rule) && (!source || sourceOf(rule) === source));
  const others = all.filter(([, rule]) => !source && !isFieldRule(rule));
  const add = () => button(t('field.new'), () => fieldForm(undefined, source), 'primary');
  return page('fields', [button(t('try.title'), trySample), add()],
    source && h('div', 'row small', badge(t('field.only', { name: sourceName(source) })), h('a', { href: '#/fields' }, t('field.all'))),
    card({}, shown.length ? h('ul', 'list', shown.map(item)) : empty('fields', t('field.empty'), t('field.emptyAbout'), add())),
    others.length > 0 && card({ title: t('field.others'), about: t('field.othersAbout') }, h('ul', 'list', others.map(item))));
}
