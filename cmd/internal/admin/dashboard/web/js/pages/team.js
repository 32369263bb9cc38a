// The agents, their chart, and who may give work to whom.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { state } from '../state.js';
import { badge, button, card, empty, notice, page, table } from '../ui/blocks.js';
import { confirm, removeButton } from '../ui/dialog.js';
import { checkbox, choices, field, select } from '../ui/inputs.js';
import { act } from '../ui/toast.js';
import { agentForm, agentName, departmentForm } from './agent-form.js';
import { departmentBadge, orgChart } from './org-chart.js';

/** @param {Api.Agent[]} agents @param {Api.Delegation} settings */
function delegationCard(agents, { enforced, policy, allow, findings }) {
  if (!enforced) {
    const turnOn = button(t('delegation.turnOn'), () => act(() => rpc('delegation.set', { policy, expect: { policy, allow } })), 'primary');
    return card({ title: t('delegation.title'), actions: badge(t('delegation.off'), 'warn') }, notice('warn', h('p', '', t('delegation.offAbout')), turnOn));
  }
  /** @param {string[][]} pairs */
  const savePairs = (pairs) => act(() => rpc('delegation.set', { allow: pairs, expect: { allow } }));
  /** An arrow key is enough to land on "open", so that one asks first. @param {string} chosen */
  async function savePolicy(chosen) {
    const save = (overwrite = false) => rpc('delegation.set', { policy: chosen, expect: overwrite ? undefined : { policy } });
    if (chosen !== 'open') return act(() => save());
    await state.refresh();
    confirm(t('policy.confirm'), t('policy.risk'), t('policy.do'), save);
  }
  /** @param {string} id */
  const member = (id) => {
    const agent = agents.find((known) => known.id === id);
    return [h('strong', '', agent ? agentName(agent) : id), agent ? departmentBadge(agents, agent) : badge(t('agent.gone'), 'warn')];
  };
  /** @type {[string, string][]} */
  const options = [['', t('pair.choose')], ...agents.map((agent) => /** @type {[string, string]} */ ([agent.id, agentName(agent)]))];
  const first = select(options);
  const second = select(options);
  const add = button(t('pair.add'), () => savePairs([...allow, [first.value, second.value]]));
  add.disabled = true;
  first.onchange = second.onchange = () => { add.disabled = !first.value || !second.value || first.value === second.value; };
  return card({ title: t('delegation.title'), about: t('delegation.about'), actions: [badge(t(`policy.${policy}`), policy === 'open' ? 'danger' : 'good'), badge(t('pair.count', { n: allow.length }))] },
    // The finding about an open policy has its own, translated, notice below.
    findings.filter(({ message }) => !message.startsWith('the policy is "open"')).map(({ fails, message }) => notice(fails ? 'danger' : 'warn', message)),
    choices(t('policy'), /** @type {const} */ (['department', 'hierarchy', 'open']).map((name) => [name, t(`policy.${name}`), t(`policy.${name}.about`)]),
      policy, savePolicy),
    policy === 'open' && notice('danger', t('policy.risk')),
    h('div', '', h('h3', '', t('pair.title')), h('p', 'small muted', t('pair.about'))),
    h('ul', 'list', allow.map((pair) => h('li', 'spread', h('div', 'row', member(pair[0]), h('span', 'muted', '⇄'), member(pair[1])),
      button(t('remove'), () => savePairs(allow.filter((other) => other !== pair)), 'quiet', pair.join(', '))))),
    agents.length > 1 && h('div', 'pair-form', field(t('pair.first'), first), field(t('pair.second'), second), add));
}

/** @param {Api.Agent[]} agents @param {Api.Database[]} databases */
function rosterCard(agents, databases) {
  /** @type {Set<Api.Agent>} */
  const chosen = new Set();
  const move = button(t('agent.move'), () => departmentForm(agents, [...chosen]));
  move.disabled = true;
  const names = new Map(agents.map((agent) => [agent.id, agentName(agent)]));
  /** @param {string} name */
  const grant = (name) => {
    const db = databases.find((known) => known.name === name);
    return db ? badge(db.label) : badge(`${name} · ${t('agent.gone')}`, 'warn');
  };
  return card({ title: t('agent.title'), about: t('agent.about'), actions: move },
    table(['', t('name'), t('agent.manager'), t('agent.department'), t('agent.databases'), ''], agents.map((agent) => ({ cells: [
      checkbox(false, (on) => {
        chosen[on ? 'add' : 'delete'](agent);
        move.disabled = !chosen.size;
      }, { ariaLabel: t('agent.select', { name: agentName(agent) }) }),
      [h('strong', '', agentName(agent)), agent.display_name && h('p', 'muted', h('code', '', agent.id))],
      names.get(agent.reports_to) ?? (agent.reports_to || '—'),
      departmentBadge(agents, agent),
      agent.problem ? badge(t('broken'), 'danger') : h('div', 'row', agent.db_sources.length ? agent.db_sources.map(grant) : '—'),
      h('div', 'row end', button(t('edit'), () => agentForm(agents, databases, agent), 'quiet', agentName(agent)),
        removeButton(agentName(agent), t('agent.removeAbout'), () => rpc('agents.remove', { id: agent.id }))),
    ] }))));
}

export async function teamPage() {
  const [{ agents }, { sources }, delegation] = await Promise.all([rpc('agents.list'), rpc('db_sources.list'), rpc('delegation.get')]);
  const add = () => button(t('agent.new'), () => agentForm(agents, sources), 'primary');
  return page('team', add(),
    agents.length
      ? [card({ title: t('chart.title') }, orgChart(agents, (agent) => agentForm(agents, sources, agent))), rosterCard(agents, sources)]
      : card({}, empty('team', t('agent.empty'), t('agent.emptyAbout'), add())),
    delegationCard(agents, delegation));
}
