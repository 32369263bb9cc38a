// Runs a sample through the real pipeline, and shows the hits. The API returns no original value.
import { h } from '../dom.js';
import { t, tOr } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName } from '../state.js';
import { badge, button, load, notice, table } from './blocks.js';
import { field, input, pairs, textarea } from './inputs.js';

/** Says why something was found, and whether that is sure. @param {{ tier: string, reason: string }} finding */
export const why = ({ tier, reason }) => [h('p', '', tOr(`why.${reason}`, reason)), badge(tOr(`tier.${tier}`, tier), tier === 'guess' ? 'warn' : '')];

/** @param {Api.Report} report @param {Record<string, string>} [drafts] the labels of rules that are not saved yet, by id */
export function hitTable({ hits, restored_ok: restored }, drafts = {}) {
  const shown = hits.slice(0, 200);
  const located = hits.some((hit) => hit.pointer);
  return h('div', 'stack',
    hits.length > 0 && table([...(located ? [t('try.where')] : []), t('try.rule'), t('why.title'), t('try.token')], shown.map((hit) => ({
      cells: [
        ...(located ? [h('code', '', hit.pointer || '—')] : []),
        drafts[hit.rule_id] ?? [categoryName(hit.category), h('p', 'muted', h('code', '', hit.rule_id))],
        why(hit),
        h('code', 'token', hit.token),
      ],
    }))),
    hits.length > shown.length && h('p', 'small muted', t('more', { n: hits.length - shown.length })),
    !restored && notice('danger', t('try.notRestored')));
}

/** Controls for a tool's call and its pasted result. */
export function sampleForm() {
  const tool = input('', { className: 'mono', placeholder: 'crm.search' });
  const args = textarea('', { className: 'mono', rows: 1, placeholder: 'table = customers' });
  const sample = textarea('', { className: 'mono', rows: 4, placeholder: '{"rows": [{"id": 1, "name": "…"}]}' });
  const params = () => ({
    [/^\s*[[{]/.test(sample.value) ? 'sample_json' : 'sample_text']: sample.value,
    tool: tool.value,
    args: args.value.trim().startsWith('{') ? JSON.parse(args.value) : pairs(args, t('error.pairs')),
  });
  const element = h('div', 'stack', h('div', 'columns', field(t('try.tool'), tool), field(t('try.args'), args)), field(t('try.sample'), sample, t('try.private')));
  return { element, tool, params, isBlank: () => !sample.value.trim() };
}

/**
 * A form that runs a pasted result through every rule.
 * @param {() => object} [draft] unsaved settings to try with it
 * @param {string} [noHits] why there may be none
 */
export function dryRun(draft, noHits = t('try.none')) {
  const form = sampleForm();
  const result = h('div', 'stack');
  const run = () => load(result, async () => {
    if (form.isBlank()) throw new Error(t('try.noSample'));
    const report = await rpc('redaction.dry_run', { ...form.params(), draft: draft?.() });
    return [report.hits.length ? notice('', t('try.hits', { n: report.hits.length })) : notice('warn', noHits), hitTable(report)];
  }).then(() => result.scrollIntoView({ block: 'nearest' }));
  const element = h('div', 'stack', form.element, h('div', 'row', button(t('try.run'), run)), result);
  return { element, tool: form.tool, ran: () => result.hasChildNodes() };
}
