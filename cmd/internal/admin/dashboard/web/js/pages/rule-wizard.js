// Builds a custom rule: a name, a way to recognise the values, and a trial.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { state } from '../state.js';
import { badge, load, notice } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { hitTable } from '../ui/dry-run.js';
import { choices, field, input, Invalid, lines, termLines, terms, textarea } from '../ui/inputs.js';

/** @param {Api.Suggestion} suggestion */
const verdict = ({ pattern, engine, checks, notes = [] }) => h('div', 'notice',
  pattern && h('p', '', h('code', '', pattern)),
  h('div', 'row', checks.map(({ value, kind, ok }) => badge(`${ok ? '✓' : '✗'} ${kind === 'example' ? value : t('rule.not', { value })}`, ok ? 'good' : 'danger'))),
  h('p', 'small muted', [...(pattern ? [t(`engine.${engine}`)] : []), ...notes].join('\n')));

/** @param {Api.CustomRule} [rule] the one to edit */
export function ruleWizard(rule) {
  /** @type {'examples' | 'keyword' | 'regex'} */
  let way = rule?.kind ?? 'examples';
  /** @type {Api.Suggestion | undefined} */
  let suggestion;
  let asked = '';
  const label = input(rule?.label, { placeholder: t('rule.labelSample') });
  const keywords = textarea(termLines(rule?.keywords ?? []), { rows: 8 });
  const keywordList = h('div', 'row');
  keywords.oninput = () => fill(keywordList, terms(keywords).slice(0, 30).map((term) => badge(term)));
  const pattern = input(rule?.pattern ?? '', { className: 'mono', placeholder: 'EMP-\\d{4}-\\d{4}' });
  const examples = textarea('', { className: 'mono', rows: 5, placeholder: 'EMP-2024-0133\nEMP-2025-0007' });
  const counters = textarea('', { className: 'mono', rows: 5, placeholder: 'INV-2024-0133' });
  const sample = textarea('', { rows: 4 });
  let proposedSample = '';
  const misfit = h('div');
  const result = h('div', 'stack');

  const matcher = () => (way === 'keyword'
    ? { kind: 'keyword', keywords: terms(keywords) }
    : { kind: 'regex', pattern: way === 'regex' ? pattern.value : suggestion?.pattern });
  const id = rule?.id ?? 'this_rule';
  const draft = () => ({ id, label: label.value, category: rule?.category, ...matcher() });

  async function suggest() {
    const params = { examples: lines(examples), counter_examples: lines(counters) };
    if (params.examples.length < 2 || params.examples.length > 5) throw new Invalid(examples, t('rule.examplesHint'));
    if (params.counter_examples.length > 3) throw new Invalid(counters, t('rule.countersHint'));
    if (asked !== JSON.stringify(params) || !suggestion) suggestion = await rpc('redaction.suggest_pattern', params);
    asked = JSON.stringify(params);
    fill(misfit, !suggestion.pattern && verdict(suggestion));
    if (!suggestion.pattern) throw new Invalid(examples, t('rule.noPattern'));
    pattern.value ||= suggestion.pattern;
  }

  const trial = () => load(result, async () => {
    const report = await rpc('redaction.dry_run', { sample_text: sample.value, draft_rules: [draft()] });
    const n = report.hits.filter((hit) => hit.rule_id === id).length;
    return [n ? notice('good', t('rule.hits', { n })) : notice('warn', t('rule.noHits')), hitTable(report, { [id]: label.value })];
  });
  let timer = 0;
  sample.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(trial, 250);
  };

  const sentTo = state.settings.suggestion_endpoints.at(-1) ?? 'nowhere';
  const forms = {
    examples: () => [h('div', 'columns', field(t('rule.examples'), examples, t('rule.examplesHint')), field(t('rule.counters'), counters, t('rule.countersHint'))),
      misfit, notice(sentTo === 'remote' ? 'warn' : '', t(`rule.sent.${sentTo}`))],
    keyword: () => [field(t('rule.keywords'), keywords, t('rule.keywordsHint')), keywordList],
    regex: () => field(t('rule.pattern'), pattern, t('rule.patternHint')),
  };

  openDialog(rule ? t('edit.title', { name: rule.label }) : t('rule.new'), [{
    name: t('name'),
    body: () => [field(t('rule.label'), label, t('rule.labelHint')), choices(t('rule.way'), [
      ['examples', t('way.examples'), t('way.examplesAbout')], ['keyword', t('rule.keywords'), t('way.keywordAbout')], ['regex', t('rule.pattern'), t('way.regexAbout')],
    ], way, (chosen) => { way = chosen; })],
    next: () => {
      const { length } = [...label.value.trim()];
      if (length < 1 || length > 32) throw new Invalid(label, t('rule.labelWrong'));
    },
  }, {
    name: t('rule.recognise'),
    body: () => forms[way](),
    next: async () => {
      if (way === 'examples') await suggest();
      if (way === 'keyword' && (!terms(keywords).length || terms(keywords).some((term) => [...term].length < 2))) throw new Invalid(keywords, t('rule.keywordsHint'));
      await rpc('redaction.dry_run', { sample_text: '', draft_rules: [draft()] });
    },
  }, {
    name: t('rule.try'),
    body: () => {
      const value = { examples: lines(examples)[0], keyword: terms(keywords)[0], regex: rule?.example }[way];
      if (sample.value === proposedSample) sample.value = proposedSample = value ? t('rule.sentence', { value }) : '';
      fill(result);
      if (sample.value) trial();
      return [way === 'examples' && suggestion && verdict(suggestion), field(t('rule.sample'), sample, t('try.private')), result];
    },
    next: (overwrite) => rpc('redaction.custom_rules.upsert', { id: rule?.id, label: label.value, ...matcher(), keep_off: Boolean(rule), expect: overwrite ? undefined : rule }),
  }]);
}
