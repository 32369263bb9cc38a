// Runs a sample through the real pipeline, and shows the hits. The API returns no original value.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName } from '../state.js';
import { button, load, notice, table } from './blocks.js';
import { field, input, pairs, textarea } from './inputs.js';

/** @param {Api.Report} report @param {Record<string, string>} [drafts] the labels of rules that are not saved yet, by id */
export function hitTable({ hits, restored_ok: restored }, drafts = {}) {
  const shown = hits.slice(0, 200);
  const located = hits.some((hit) => hit.pointer);
  return h('div', 'stack',
    hits.length > 0 && table([...(located ? [t('try.where')] : []), t('try.rule'), t('try.token')], shown.map((hit) => ({
      cells: [
        ...(located ? [h('code', '', hit.pointer || '—')] : []),
        drafts[hit.rule_id] ?? [categoryName(hit.category), h('p', 'muted', h('code', '', hit.rule_id))],
        h('code', 'token', hit.token),
      ],
    }))),
    hits.length > shown.length && h('p', 'small muted', t('more', { n: hits.length - shown.length })),
    !restored && notice('danger', t('try.notRestored')));
}

/**
 * A form for a tool's result.
 * @param {() => object} [draft] unsaved settings to try with it
 * @param {string} [noHits] why there may be none
 */
export function dryRun(draft, noHits = t('try.none')) {
  const tool = input('', { className: 'mono', placeholder: 'db_select' });
  const args = textarea('', { className: 'mono', rows: 1, placeholder: 'table = customers' });
  const sample = textarea('', { className: 'mono', rows: 4, placeholder: '{"rows": [{"id": 1, "name": "…"}]}' });
  const result = h('div', 'stack');
  const run = () => load(result, async () => {
    if (!sample.value.trim()) throw new Error(t('try.noSample'));
    const report = await rpc('redaction.dry_run', {
      [/^\s*[[{]/.test(sample.value) ? 'sample_json' : 'sample_text']: sample.value,
      tool: tool.value,
      args: args.value.trim().startsWith('{') ? JSON.parse(args.value) : pairs(args, t('error.pairs')),
      draft: draft?.(),
    });
    return [report.hits.length ? notice('good', t('try.hits', { n: report.hits.length })) : notice('warn', noHits), hitTable(report)];
  }).then(() => result.scrollIntoView({ block: 'nearest' }));
  const element = h('div', 'stack',
    h('div', 'columns', field(t('try.tool'), tool), field(t('try.args'), args)),
    field(t('try.sample'), sample, t('try.private')), h('div', 'row', button(t('try.run'), run)), result);
  return { element, tool, args, sample, ran: () => result.hasChildNodes() };
}
