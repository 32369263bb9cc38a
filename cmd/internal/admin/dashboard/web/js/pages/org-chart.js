// Draws agents under their managers.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { badge } from '../ui/blocks.js';
import { agentName } from './agent-form.js';

// None is red, which here means a fault.
const hues = [250, 310, 150, 100, 205, 280];

/** Colours tell the departments apart. @param {Api.Agent[]} agents @param {Api.Agent} [agent] */
export function departmentBadge(agents, agent) {
  if (!agent?.department) return badge(t('agent.noDepartment'));
  const all = [...new Set(agents.map(({ department }) => department))].filter(Boolean).sort();
  const element = h('span', 'badge department', agent.department);
  element.style.setProperty('--hue', String(hues[all.indexOf(agent.department) % hues.length]));
  return element;
}

/** @param {Api.Agent[]} agents @param {(agent: Api.Agent) => void} edit */
export function orgChart(agents, edit) {
  const drawn = new Set();
  const reports = Map.groupBy(agents, (agent) => agent.reports_to);
  /** @param {Api.Agent} agent @returns {HTMLElement | false} */
  function node(agent) {
    if (drawn.has(agent)) return false;
    drawn.add(agent);
    const below = (reports.get(agent.id) ?? []).map(node).filter(Boolean);
    return h('li', '', h('button', { type: 'button', onclick: () => edit(agent) }, h('strong', '', agentName(agent)), departmentBadge(agents, agent)),
      below.length > 0 && h('ul', '', below));
  }
  const ids = new Set(agents.map(({ id }) => id));
  // Those who are left after the real tops are in a cycle.
  return h('div', 'scroll', h('ul', 'chart', [...agents.filter((agent) => !ids.has(agent.reports_to)), ...agents].map(node)));
}
