// Shows, as the operator types, what an LLM would be given.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName } from '../state.js';
import { badge, button, card, load, page, table } from '../ui/blocks.js';
import { why } from '../ui/dry-run.js';
import { textarea } from '../ui/inputs.js';

/** It outlasts a visit to another page, and is never stored. @type {string | undefined} */
let typed;

/** @param {string} text @param {Api.Results['redaction.playground']['spans']} spans */
function marked(text, spans) {
  const parts = spans.flatMap(({ start, end }, i) => [text.slice(spans[i - 1]?.end ?? 0, start), h('mark', '', text.slice(start, end))]);
  return [...parts, `${text.slice(spans.at(-1)?.end ?? 0)}\n`];
}

/** @param {string} redacted */
const withTokens = (redacted) => redacted.split(/(<REDACT:\w+:[0-9a-f]{16}>|MASK_\w+?\d{20})/).map((part, i) => (i % 2 ? h('code', 'token', part) : part));

const maxFindings = 200;

/** @param {string} text @param {Api.Results['redaction.playground']['spans']} spans */
const findings = (text, spans) => [
  h('div', { className: 'row', ariaLive: 'polite' },
    [...Map.groupBy(spans, (span) => span.category)].map(([category, all]) => badge(`${categoryName(category)} × ${all.length}`, 'good'))),
  table([t('play.value'), t('try.rule'), t('why.title')], spans.slice(0, maxFindings).map((span) => ({
    cells: [h('code', '', text.slice(span.start, span.end).slice(0, 80)), [categoryName(span.category), h('p', 'muted', h('code', '', span.rule_id))], why(span)],
  }))),
  spans.length > maxFindings && h('p', 'small muted', t('more', { n: spans.length - maxFindings })),
];

export async function playgroundPage() {
  const text = textarea(typed ?? t('play.sample'), { ariaLabel: t('play.input') });
  // It lies under the text area, which gives it its highlights and its height.
  const backdrop = h('div', { className: 'backdrop', ariaHidden: 'true' });
  const seen = h('div');
  const found = h('div', 'stack');

  const run = () => load(seen, async () => {
    const asked = text.value;
    const { redacted, spans } = await rpc('redaction.playground', { text: asked });
    if (asked === text.value) {
      fill(backdrop, marked(asked, spans));
      fill(found, spans.length ? findings(asked, spans) : h('p', 'muted', t('play.nothing')));
    }
    return withTokens(redacted);
  });
  let timer = 0;
  function changed() {
    typed = text.value;
    if (backdrop.textContent !== `${typed}\n`) fill(backdrop, marked(typed, []));
    clearTimeout(timer);
    timer = setTimeout(run, 150);
  }
  text.oninput = changed;
  fill(backdrop, marked(text.value, []));
  await run();
  const clear = () => {
    text.value = '';
    text.focus();
    changed();
  };
  return page('playground', button(t('play.clear'), clear),
    h('div', 'columns', card({ title: t('play.input') }, h('div', 'pane', backdrop, text)), card({ title: t('play.output') }, h('div', 'pane seen', seen))),
    card({ title: t('play.found'), about: t('play.about') }, found));
}
