// Adds or edits a field rule, by table and column or by JSON path.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { categoryName, listOf, sourceName, sourceOf, state, update } from '../state.js';
import { disclosure } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { dryRun } from '../ui/dry-run.js';
import { choices, field, input, Invalid, lines, pairLines, pairs, select, textarea, words } from '../ui/inputs.js';
import { columnPicker } from './column-picker.js';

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

/** Fills what is blank in a dry run with a made-up result that the rule should hit. @param {ReturnType<typeof dryRun>} form @param {string} source @param {string} entry */
function propose(form, source, entry) {
  const [, table, column] = entry.match(/^(.+)\.([^.]+)$/) ?? [];
  if (!table) return;
  const own = state.settings.data_sources[source];
  const rows = [{ id: 1, [column === '*' ? 'name' : column]: t('try.value') }];
  const argument = own ? own.table_arg : { db: 'table', odoo: 'model' }[source];
  form.tool.value ||= listOf(own?.tools)[0]?.replace('*', '') ?? { db: 'db_select', files: 'csv_read', odoo: 'odoo_search' }[source];
  form.args.value ||= argument ? `${argument} = ${table}` : '';
  form.sample.value ||= JSON.stringify(source === 'odoo' ? rows : argument ? { rows } : { table, rows });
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
  source.onchange = pick;
  const matching = h('div', 'stack');
  const draw = () => fill(matching, type === 'db_field'
    ? [field(t('field.source'), source), picker, field(t('field.fields'), fields, t('field.fieldsHint'))]
    : [h('div', 'columns', field(t('field.tool'), tool), field(t('field.args'), args)),
      h('div', 'columns', field(t('field.paths'), paths, t('onePerLine')), field(t('field.exclude'), excluded, t('onePerLine')))]);

  function patch() {
    const simple = type === 'db_field';
    const entries = lines(simple ? fields : paths);
    if (!entries.length) throw new Invalid(simple ? fields : paths, t('field.nothing'));
    // Keys that this form lacks stay, unless they belong to the other type.
    const cleared = { source: null, connector: null, fields: null, paths: null, match_tool: null, match_args: null, exclude_keys: null };
    const matcher = simple ? { source: source.value, fields: entries, match_result: null } : {
      paths: entries,
      match_tool: tool.value.trim() || null,
      match_args: lines(args).length ? pairs(args, t('error.pairs')) : null,
      exclude_keys: lines(excluded).length ? lines(excluded) : null,
    };
    const stem = `mask_${entries[0].toLowerCase().match(/[a-z0-9]+/g)?.join('_').slice(0, 48) ?? 'fields'}`;
    let name = id ?? stem;
    for (let n = 2; !id && name in seen.rules; n++) name = `${stem}_${n}`;
    return { rules: { [name]: { ...old, ...cleared, ...matcher, type, category: category.value, restore_scope: restore.value() } } };
  }

  const trial = dryRun(patch);
  const trying = disclosure(t('try.before'), trial.element);
  // The toggle event would come later, perhaps after the first keys.
  trying.querySelector('summary')?.addEventListener('click', () => type === 'db_field' && propose(trial, source.value, lines(fields)[0] ?? ''));
  draw();
  pick();
  openDialog(id ? t('edit.title', { name: id }) : t('field.new'), [{
    body: () => [
      choices(t('field.mode'), [['db_field', t('field.simple'), t('field.simpleAbout')], ['json_path', t('field.path'), t('field.pathAbout')]], type, (chosen) => {
        type = chosen;
        draw();
      }),
      matching, h('div', 'columns', field(t('category'), category), restore.who), restore.scopes, trying,
    ],
    next: (overwrite) => update(patch(), overwrite ? null : seen),
  }]);
}
