// Field rules that a database's column names and values suggest.
import { fill, h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, state, update } from '../state.js';
import { badge, button, empty, failure, load, notice, table } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';

/** @param {Api.Database} db */
export function proposeRules(db) {
  /** @type {Set<Api.Proposal>} */
  const open = new Set();
  const area = h('div', 'stack');
  const problem = h('div');

  /** The ids were free when they were proposed, and must still be. @param {Api.Proposal[]} proposals */
  const accept = (proposals) => update({ rules: Object.fromEntries(proposals.map((p) => [p.rule_id, p.rule])) }, { rules: {} });

  /** @param {Api.Proposal} proposal */
  function row(proposal) {
    const column = `${proposal.table}.${proposal.column}`;
    const action = h('div', { className: 'row end', tabIndex: -1 }, button(t('propose.accept'), () => accept([proposal]).then(({ applied }) => {
      open.delete(proposal);
      action.focus();
      fill(action, applied ? badge(t('propose.accepted'), 'good') : badge(t('rule.notInForce'), 'warn'));
      relabel();
      return state.refresh();
    }, (error) => fill(problem, failure(error))), '', column));
    open.add(proposal);
    const reason = proposal.matched ? t('propose.byValue', { matched: proposal.matched, sampled: proposal.sampled }) : t('propose.byName');
    return { cells: [h('code', '', column), categoryName(proposal.category), h('span', 'muted', reason), action] };
  }

  const relabel = openDialog(t('propose.title', { name: db.label }), [{
    body: () => [h('p', 'muted', t('propose.about')), area, problem],
    label: () => (open.size ? t('propose.all', { n: open.size }) : t('close')),
    next: () => open.size && accept([...open]),
  }], { disposable: true });
  load(area, async () => {
    const { proposals, unsampled } = await rpc('db_sources.propose', { name: db.name });
    return [
      proposals.length ? table([t('propose.column'), t('category'), t('reason'), ''], proposals.map(row)) : empty('fields', t('propose.none'), t('propose.noneAbout')),
      unsampled.length > 0 && notice('warn', t('propose.unsampled', { names: listed(unsampled) })),
    ];
  }).then(relabel);
}
