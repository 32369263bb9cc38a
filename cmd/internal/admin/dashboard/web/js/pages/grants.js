// Which agents may use a database.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { openDialog } from '../ui/dialog.js';
import { checks, field, input, Invalid } from '../ui/inputs.js';
import { agentName, validID } from './agent-form.js';

/** It saves only the boxes that were changed, so it undoes no one else's grant. @param {Api.Agent[]} agents @param {string} [source] */
export function grantPicker(agents, source = '') {
  const holders = agents.filter((agent) => agent.db_sources.includes(source)).map(({ id }) => id);
  const chosen = new Set(holders);
  const fresh = input('', { className: 'mono', placeholder: 'helpdesk' });
  const typed = () => fresh.value.trim();
  const exists = () => agents.some(({ id }) => id === typed());

  function validate() {
    if (typed() && !exists() && !validID(typed())) throw new Invalid(fresh, t('agent.idHint'));
  }
  /** @param {string} name */
  async function save(name) {
    validate();
    const changes = [
      ...agents.filter(({ id }) => chosen.has(id) !== holders.includes(id)).map(({ id }) => ({ id, [chosen.has(id) ? 'db_sources_add' : 'db_sources_remove']: [name] })),
      ...(typed() ? [{ id: typed(), create: !exists(), db_sources_add: [name] }] : []),
    ];
    return changes.length ? rpc('agents.update', { changes }) : {};
  }
  const element = h('div', 'stack',
    agents.length ? checks(t('grant.ask'), agents.map((agent) => [agent.id, agentName(agent)]), chosen) : h('p', '', t('grant.noAgents')),
    field(t('grant.new'), fresh, t('grant.newHint')));
  return { element, validate, save };
}

/** @param {Api.Database} db @param {Api.Agent[]} agents */
export function grantDialog(db, agents) {
  const picker = grantPicker(agents, db.name);
  openDialog(db.label, [{ body: () => picker.element, next: () => picker.save(db.name) }]);
}
