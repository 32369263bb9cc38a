// Adds or edits a field rule, by table and column or by JSON path.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, listOf, sourceName, sourceOf, state } from '../state.js';
import { button, disclosure, load } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { sampleForm } from '../ui/dry-run.js';
import { choices, field, input, Invalid, lines, pairLines, pairs, select, textarea, words } from '../ui/inputs.js';
import { columnPicker, encodings } from './column-picker.js';
import { checkTable, isDoubtful } from './field-check.js';

const categories = ['DB_FIELD', 'PERSON', 'EMAIL', 'PHONE', 'ADDRESS', 'DATE', 'GOV_ID', 'ACCOUNT_NUMBER', 'SECRET'];

/** @param {Api.Rule['restore_scope']} scope */
function restoreControls(scope) {
  const scopes = input(listOf(scope?.scopes ?? scope?.scope).join(', '), { placeholder: 'FinanceRead' });
  const who = select([['owner', t('restore.owner')], ['scopes', t('restore.holders')]], scopes.value ? 'scopes' : 'owner');
  const scopesField = field(t('restore.scopes'), scopes, t('restore.scopesHint'));
  who.onchange = () => { scopesField.hidden = who.value === 'owner'; };
  scopesField.hidden = who.value === 'owner';
  const value = () => {
    const needed = words(scopes);
    if (who.value === 'owner') return { kind: 'owner' };
    if (!needed.length) throw new Invalid(scopes, t('restore.scopesHint'));
    return needed.length === 1 ? { kind: 'any_scope', scope: needed[0] } : { kind: 'all_scopes', scopes: needed };
  };
  return { who: field(t('restore.who'), who), scopes: scopesField, value };
}

/** @param {string} [id] the rule to edit @param {string} [preferred] the source for a new one */
export function fieldForm(id, preferred) {
  const seen = state.settings;
  const old = id ? seen.rules[id] : {};
  let type = old.type ?? 'db_field';
  const sources = new Set(['db', 'files', 'odoo', ...Object.keys(seen.data_sources), sourceOf(old) || 'db']);
  const source = select([...sources].map((name) => [name, sourceName(name)]), sourceOf(old) || preferred);
  const fields = textarea(listOf(old.fields).join('\n'), { className: 'mono', placeholder: 'customers.name' });
  const tool = input(old.match_tool, { className: 'mono', placeholder: 'hr.*' });
  const args = textarea(pairLines(old.match_args), { className: 'mono', rows: 1, placeholder: 'table = staff' });
  const paths = textarea(listOf(old.paths).join('\n'), { className: 'mono', placeholder: '$.rows[*].salary' });
  const excluded = textarea(listOf(old.exclude_keys).join('\n'), { className: 'mono', placeholder: 'id' });
  const known = new Set([...categories, ...Object.keys(seen.category_labels), old.category ?? 'DB_FIELD']);
  const category = select([...known].map((name) => [name, categoryName(name)]), old.category);
  const restore = restoreControls(old.restore_scope);

  const picker = h('div', 'stack');
  const pick = () => columnPicker(picker, source.value, fields);
  /** Each source has its own ticks. @type {Map<string, string>} */
  const ticks = new Map();
  let ticked = source.value;
  source.onchange = () => {
    ticks.set(ticked, fields.value);
    ticked = source.value;
    fields.value = ticks.get(ticked) ?? '';
    pick();
    showSample();
  };
  const matching = h('div', 'stack');
  const draw = () => fill(matching, type === 'db_field'
    ? [field(t('field.source'), source), picker, field(t('field.fields'), fields, t('field.fieldsHint'))]
    : [h('div', 'columns', field(t('field.tool'), tool), field(t('field.args'), args)),
      h('div', 'columns', field(t('field.paths'), paths, t('onePerLine')), field(t('field.exclude'), excluded, t('onePerLine')))]);

  /** Keys that this form lacks stay as they are in base, unless they belong to the other type. @param {Api.Rule} base */
  function rule(base = old) {
    const simple = type === 'db_field';
    const entries = lines(simple ? fields : paths);
    if (!entries.length) throw new Invalid(simple ? fields : paths, t('field.nothing'));
    const cleared = { source: null, connector: null, fields: null, paths: null, match_tool: null, match_args: null, exclude_keys: null };
    const matcher = simple ? { source: source.value, fields: entries, match_result: null } : {
      paths: entries,
      match_tool: tool.value.trim() || null,
      match_args: lines(args).length ? pairs(args, t('error.pairs')) : null,
      exclude_keys: lines(excluded).length ? lines(excluded) : null,
    };
    return { ...base, ...cleared, ...matcher, type, category: category.value, restore_scope: restore.value() };
  }

  // The server reads databases and files itself. Any other tool's result must be pasted.
  const sample = sampleForm();
  const sampleHint = h('p', 'small muted');
  const result = h('div', 'stack');
  function showSample() {
    sample.element.hidden = type === 'db_field' && ['db', 'files'].includes(source.value);
    sampleHint.textContent = t(sample.element.hidden ? 'check.real' : 'check.pasted');
    fill(result);
  }
  async function check() {
    const pasted = !sample.element.hidden && !sample.isBlank() && sample.params();
    return (await rpc('field_rules.check', { id, rule: rule(), encodings, ...pasted })).entries;
  }
  const run = () => load(result, async () => checkTable(await check())).then(() => result.scrollIntoView({ block: 'nearest' }));
  const trying = disclosure(t('try.before'), sampleHint, sample.element, h('div', 'row', button(t('try.run'), run)), result);

  /** What the form held when the operator was warned. A second try saves that as it is. */
  let warned = '';
  const entered = () => JSON.stringify([type, source.value, fields.value, paths.value, tool.value, args.value]);
  async function warnOnce() {
    if (warned === entered()) return;
    const entries = await check();
    if (!entries.some(isDoubtful)) return;
    warned = entered();
    trying.open = true;
    fill(result, checkTable(entries));
    result.scrollIntoView({ block: 'nearest' });
    throw new Error(t('check.doubtful'));
  }

  draw();
  pick();
  showSample();
  /** @type {[string, string, string][]} */
  const modes = [['db_field', t('field.simple'), t('field.simpleAbout')], ['json_path', t('field.path'), t('field.pathAbout')]];
  openDialog(id ? t('edit.title', { name: id }) : t('field.new'), [{
    body: () => [
      choices(t('field.mode'), modes, type, (chosen) => {
        type = chosen;
        draw();
        showSample();
      }),
      matching, h('div', 'columns', field(t('category'), category), restore.who), restore.scopes, trying,
    ],
    label: () => t(warned === entered() ? 'check.saveAnyway' : 'save'),
    next: async (overwrite) => {
      await warnOnce();
      if (overwrite) return rpc('field_rules.upsert', { id, rule: rule(state.settings.rules[id ?? ''] ?? old) });
      return rpc('field_rules.upsert', { id, rule: rule(), expect: id && old });
    },
  }]);
}
