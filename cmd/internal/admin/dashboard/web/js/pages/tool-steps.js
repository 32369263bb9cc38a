// An MCP tool's steps of the wizard: which tools, a dry run, and the write-back policy.
import { h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { listOf, state } from '../state.js';
import { disclosure, notice } from '../ui/blocks.js';
import { dryRun } from '../ui/dry-run.js';
import { check, field, input, lines, pairLines, pairs, select, textarea, words } from '../ui/inputs.js';
import { writeBackControls } from './write-back.js';

/** @param {string} [name] the source to edit @returns {import('../ui/dialog.js').Step[]} */
export function toolSteps(name) {
  const old = name ? state.settings.data_sources[name] : undefined;
  let freeForm = old?.free_form_names ?? false;
  /** What each tool gets now. @type {Record<string, Api.WriteBack>} */
  let policies = {};
  /** Only what the operator changes is saved. @type {Record<string, Api.Egress>} */
  let changes = {};
  const label = input(old?.label ?? name, { required: true, placeholder: t('tool.labelSample') });
  const tools = textarea(listOf(old?.tools).join('\n'), { className: 'mono', required: true, placeholder: 'erp.select\nerp.search' });
  const told = { table_arg: old?.table_arg ?? 'table', table: old?.table ?? '', table_result: old?.table_result ?? '/table' };
  const way = select([['table_arg', t('tool.table_arg')], ['table', t('tool.table')], ['table_result', t('tool.table_result')]],
    old?.table ? 'table' : old?.table_result ? 'table_result' : 'table_arg');
  const chosen = () => /** @type {keyof typeof told} */ (way.value);
  const where = input(told[chosen()], { className: 'mono', required: true, oninput: () => { told[chosen()] = where.value; } });
  const whereField = h('div', '', field(t(`tool.${chosen()}.name`), where));
  way.onchange = () => {
    where.value = told[chosen()];
    whereField.replaceChildren(field(t(`tool.${chosen()}.name`), where));
  };
  const records = textarea(listOf(old?.record_paths).join('\n'), { className: 'mono', placeholder: '$.rows[*]\n$[*]\n$' });
  const aliases = textarea(pairLines(old?.key_alias), { className: 'mono', placeholder: 'name = customer_name' });

  const source = () => ({
    label: label.value.trim(), tools: words(tools), [way.value]: where.value.trim(), free_form_names: freeForm || null,
    record_paths: lines(records).length ? lines(records) : null, key_alias: lines(aliases).length ? pairs(aliases, t('error.pairs')) : null,
  });
  const draft = () => ({ data_sources: { [name ?? 'this_source']: source() } });
  const trial = dryRun(draft, t('tool.noHits'));

  return [{
    body: () => [
      field(t('name'), label), field(t('tool.tools'), tools, t('tool.toolsHint')), h('div', 'columns', field(t('tool.way'), way), whereField),
      disclosure(t('advanced'), h('div', 'columns', field(t('tool.records'), records), field(t('tool.aliases'), aliases)),
        check(t('tool.freeForm'), freeForm, (on) => { freeForm = on; }), name && field(t('source.id'), input(name, { readOnly: true }))),
    ],
    next: async () => {
      await rpc('redaction.dry_run', { sample_text: '', draft: draft() });
      policies = (await rpc('write_back.get', { tools: words(tools) })).tools;
    },
  }, {
    body: () => {
      trial.tool.value ||= words(tools)[0].replace('*', '');
      return trial.element;
    },
    label: () => t(trial.ran() ? 'next' : 'skipStep'),
  }, {
    body: () => {
      changes = {};
      const controls = Object.entries(policies).map(([tool, policy]) =>
        writeBackControls(tool, policy, (change) => { changes[tool] = { ...changes[tool], ...change }; }, name));
      const dropped = listOf(old?.tools).filter((tool) => !policies[tool] && state.settings.tool_egress[tool]);
      return [h('h3', '', t('write.ask')), h('div', 'columns', controls), dropped.length > 0 && notice('', t('write.dropped', { names: listed(dropped) }))];
    },
    next: (overwrite) => rpc('data_sources.upsert', { name, source: source(), write_back_tools: changes, expect: overwrite ? undefined : old }),
  }];
}
