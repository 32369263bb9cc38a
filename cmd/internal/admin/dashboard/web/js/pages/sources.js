// Every system that data comes from: what is read, what may be written back, and who may use it.
import { h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { inForce, listOf, sourceName, sourceOf, state, update } from '../state.js';
import { badge, button, card, disclosure, failure, notice, page } from '../ui/blocks.js';
import { confirm, removeButton } from '../ui/dialog.js';
import { act } from '../ui/toast.js';
import { agentName } from './agent-form.js';
import { drivers } from './database-steps.js';
import { grantDialog } from './grants.js';
import { proposeRules } from './proposals.js';
import { removeSourceButton } from './source-removal.js';
import { sourceWizard } from './source-wizard.js';
import { writeBackControls } from './write-back.js';

/** @typedef {import('../dom.js').Child} Child */

const odooKey = 'odoo_*';

/** @param {{ name: string, kind: string, reads: string, writes?: Child, badges: Child, actions?: Child, problem?: string }} source */
const row = ({ name, kind, reads, writes, badges, actions, problem }) => h('li', 'stack tight', h('div', 'source',
  h('div', '', h('h2', '', name), h('p', 'small muted', kind), h('div', 'row badges', badges)),
  h('div', '', h('p', 'caption', t('source.reads')), h('p', '', reads)),
  h('div', '', h('p', 'caption', t('source.writes')), writes ? h('div', 'stack', writes) : h('p', 'muted', t('source.readOnly'))),
  actions && h('div', 'row end', actions)), problem && failure(problem));

/** Counts the rules that the engine runs. Their page says whether they match the real source. @param {string} source @param {string[]} [ids] */
function ruleBadge(source, ids = Object.keys(state.settings.rules).filter((id) => sourceOf(state.settings.rules[id]) === source)) {
  return h('a', { className: 'badge', href: `#/fields/${source}` }, t('source.rules', { n: ids.filter((id) => inForce(id, '')).length }));
}

/** @typedef {Record<string, Api.WriteBack>} Policies */

/** A change gives the tool an entry of its own, which starts from the one that decided. @param {string} tool @param {Policies} policies @param {string} [source] */
function writeBack(tool, policies, source) {
  const { tool_egress: egress } = state.settings;
  const policy = policies[tool];
  return writeBackControls(tool, policy, async (change) => {
    const save = () => update({ tool_egress: { [tool]: { ...egress[policy.key], ...change } } }, { tool_egress: egress });
    if (change.restore_args !== 'restore') return act(save);
    await state.refresh();
    confirm(t('write.confirm', { name: tool }), t('write.confirmAbout'), t('write.restore'), save);
  }, source);
}

/** @param {Api.Database} db @param {Api.Agent[]} agents @param {string[]} rules */
function databaseRow(db, agents, rules) {
  const n = agents.filter((agent) => agent.db_sources.includes(db.name)).length;
  return row({
    name: db.label, kind: drivers.find(([driver]) => driver === db.driver)?.[1] ?? db.driver, problem: db.problem,
    reads: db.allowed_tables[0] === '*' ? t('db.everyTable') : listed(db.allowed_tables),
    badges: [ruleBadge('db', rules), button(n ? t('grant.count', { n }) : t('grant.none'), () => grantDialog(db, agents), n ? 'badge' : 'badge warn')],
    actions: [button(t('propose.open'), () => proposeRules(db), 'quiet', db.label), button(t('edit'), () => sourceWizard(agents, { db }), 'quiet', db.label),
      removeSourceButton('db', db.name, db.label)],
  });
}

/** @param {string} name @param {Policies} policies */
function toolRow(name, policies) {
  const tools = listOf(state.settings.data_sources[name].tools);
  return row({
    name: sourceName(name), kind: t('type.tool'), reads: listed(tools), writes: tools.map((tool) => writeBack(tool, policies, name)), badges: ruleBadge(name),
    actions: [button(t('edit'), () => sourceWizard([], { tool: name }), 'quiet', sourceName(name)), removeSourceButton('tool', name, sourceName(name))],
  });
}

/** The entries that name no source's tool. They are in view if one gives real values. @param {string[]} keys @param {Policies} policies */
function otherEntries(keys, policies) {
  const seen = state.settings;
  /** @param {string} key */
  const remove = (key) => removeButton(key, t('write.removeAbout'), (overwrite) => update({ tool_egress: { [key]: null } }, overwrite ? null : seen));
  const list = disclosure(t('write.others', { n: keys.length }),
    h('ul', 'list', keys.map((key) => h('li', 'spread', writeBack(key, policies), h('div', 'row end', remove(key))))));
  list.open = keys.some((key) => policies[key].restore_args === 'restore');
  return card({}, list);
}

export async function sourcesPage() {
  const owned = [odooKey, ...Object.values(state.settings.write_back_keys).flat()];
  const others = Object.keys(state.settings.tool_egress).filter((key) => !owned.includes(key));
  const caught = (/** @type {Error} */ error) => error;
  const [{ sources, rules }, { tools: policies }, team, files] = await Promise.all([
    rpc('db_sources.list'), rpc('write_back.get', { tools: [...owned, ...others] }), rpc('agents.list').catch(caught), rpc('files.list').catch(caught),
  ]);
  const agents = team instanceof Error ? [] : team.agents;
  const stale = agents.filter((agent) => agent.stale_db_sources.length);
  const filesRow = row({
    name: sourceName('files'), kind: t('files.kind'), reads: t('files.reads'), problem: files instanceof Error ? files.message : undefined,
    badges: [ruleBadge('files'), !(files instanceof Error) && badge(t('files.count', { n: files.files.length }))],
  });
  return page('sources', button(t('source.new'), () => sourceWizard(agents), 'primary'),
    team instanceof Error && failure(team),
    stale.length > 0 && notice('warn', stale.map((agent) => h('p', '', t('grant.stale', { name: agentName(agent), ids: listed(agent.stale_db_sources) }))),
      h('a', { href: '#/team' }, t('grant.staleFix'))),
    card({}, h('ul', 'list',
      row({ name: sourceName('odoo'), kind: t('odoo.kind'), reads: t('odoo.reads'), writes: writeBack(odooKey, policies), badges: ruleBadge('odoo') }),
      sources.map((db) => databaseRow(db, agents, rules[db.name])),
      Object.keys(state.settings.data_sources).map((name) => toolRow(name, policies)),
      filesRow)),
    others.length > 0 && otherEntries(others, policies));
}
