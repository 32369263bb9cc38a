// Adds an agent, or edits one or several.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { badge } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { checks, field, input, Invalid, select } from '../ui/inputs.js';

/** @param {Api.Agent} agent */
export const agentName = (agent) => agent.display_name || agent.id;

/** @param {string} id */
export const validID = (id) => /^[a-z0-9]([a-z0-9-]{0,62}[a-z0-9])?$/.test(id);

/** Departments are compared exactly, so the field offers those in use. @param {Api.Agent[]} agents @param {string} [value] */
function departmentField(agents, value) {
  const control = input(value);
  const known = new Set(agents.map(({ department }) => department).filter(Boolean));
  control.setAttribute('list', 'departments');
  const element = field(t('agent.department'), control, t('agent.departmentHint'));
  element.append(h('datalist', { id: 'departments' }, [...known].map((name) => h('option', { value: name }))));
  return { control, element };
}

/** @param {Api.Agent[]} agents @param {Api.Database[]} databases @param {Api.Agent} [agent] */
export function agentForm(agents, databases, agent) {
  const id = input(agent?.id, { className: 'mono', readOnly: Boolean(agent), placeholder: 'helpdesk' });
  const name = input(agent?.display_name);
  const others = new Map(agents.filter((other) => other !== agent).map((other) => [other.id, agentName(other)]));
  if (agent?.reports_to && !others.has(agent.reports_to)) others.set(agent.reports_to, agent.reports_to);
  const manager = select([['', t('agent.nobody')], ...others], agent?.reports_to);
  const department = departmentField(agents, agent?.department);
  const held = agent?.db_sources ?? [];
  const chosen = new Set(held);
  /** @type {[string, import('../dom.js').Child][]} */
  const options = databases.map((db) => [db.name, db.label]);
  for (const stale of agent?.stale_db_sources ?? []) options.push([stale, [stale, ' ', badge(t('agent.gone'), 'warn')]]);
  /** An edit sends only what it changes. @param {string} now @param {string} [before] */
  const ifChanged = (now, before) => (now === before ? undefined : now);

  openDialog(agent ? t('edit.title', { name: agentName(agent) }) : t('agent.new'), [{
    body: () => [
      h('div', 'columns', field(t('agent.id'), id, agent ? '' : t('agent.idHint')), field(t('agent.name'), name)),
      h('div', 'columns', field(t('agent.manager'), manager), department.element),
      options.length > 0 && checks(t('agent.databases'), options, chosen),
    ],
    next: (overwrite) => {
      if (!agent && !validID(id.value.trim())) throw new Invalid(id, t('agent.idHint'));
      return rpc('agents.update', { changes: [{
        id: id.value, create: !agent, expect: overwrite ? undefined : agent,
        display_name: ifChanged(name.value, agent?.display_name),
        reports_to: ifChanged(manager.value, agent?.reports_to),
        department: ifChanged(department.control.value, agent?.department),
        db_sources_add: [...chosen].filter((source) => !held.includes(source)),
        db_sources_remove: held.filter((source) => !chosen.has(source)),
      }] });
    },
  }]);
}

/** @param {Api.Agent[]} agents @param {Api.Agent[]} chosen */
export function departmentForm(agents, chosen) {
  const department = departmentField(agents);
  openDialog(t('agent.moveTitle', { n: chosen.length }), [{
    body: () => [h('div', 'row', chosen.map((agent) => badge(agentName(agent)))), department.element],
    next: (overwrite) => rpc('agents.update', {
      changes: chosen.map((agent) => ({ id: agent.id, department: department.control.value, expect: overwrite ? undefined : agent })),
    }),
  }], { narrow: true });
}
