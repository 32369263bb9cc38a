// Imports a rule pack, after showing what that would do.
import { fill, h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { badge, failure, notice, table } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { choices, field, Invalid, textarea } from '../ui/inputs.js';

const maxBytes = 1 << 20;

/** @param {File} file */
async function textOf(file) {
  if (file.size > maxBytes) throw new Error(t('pack.tooLarge'));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(t('pack.encoding'));
  }
}

/** @param {Api.Import} report @param {(replace: boolean) => void} decided */
const review = (report, decided) => [
  notice('good', h('strong', '', t('pack.ready', { n: report.imported, name: report.label }))),
  h('div', 'row', report.categories.map((category) => badge(category))),
  report.overwrites && notice('', t('pack.overwrites')),
  report.replaces.length > 0 && choices(t('pack.replaces', { ids: listed(report.replaces) }), [
    ['both', t('pack.both'), t('pack.bothAbout', { ids: listed(Object.values(report.renamed)) })], ['replace', t('pack.replace'), t('pack.replaceAbout')],
  ], 'both', (chosen) => decided(chosen !== 'both')),
  report.warning && notice('warn', t('pack.needsModel')),
  report.skipped.length > 0 && h('div', 'stack', notice('warn', t('pack.skipped', { n: report.skipped.length })),
    table([t('pack.line'), t('try.rule'), t('reason')], report.skipped.map((rule) => ({ cells: [String(rule.line ?? ''), h('code', '', rule.rule_id), rule.reason] })))),
];

export function importPack() {
  /** @type {Api.Import} */
  let report;
  let replace = false;
  const text = textarea('', { className: 'mono file', rows: 11, placeholder: '[meta]\nname = "…"\n\n[rules.order_id]\n…' });
  const problem = h('div');
  const file = h('input', { type: 'file', accept: '.toml,.txt' });
  file.onchange = () => file.files?.[0] && textOf(file.files[0]).then((content) => {
    text.value = content;
    fill(problem);
  }, (error) => fill(problem, failure(error)));

  openDialog(t('pack.import'), [{
    name: t('pack.choose'),
    body: () => [field(t('pack.file'), file), problem, field(t('pack.paste'), text)],
    next: async () => {
      if (!text.value.trim()) throw new Invalid(text, t('pack.nothing'));
      replace = false;
      report = await rpc('redaction.profiles.import', { toml: text.value, dry_run: true });
    },
  }, {
    name: t('pack.review'),
    body: () => review(report, (chosen) => { replace = chosen; }),
    label: () => t('pack.do'),
    next: () => rpc('redaction.profiles.import', { toml: text.value, replace }),
  }]);
}
