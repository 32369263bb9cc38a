// Every system that data comes from: what is read, what may be written back, and who may use it.
import { h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { listOf, sourceName, sourceOf, state, update } from '../state.js';
import { badge, button, card, disclosure, failure, notice, page } from '../ui/blocks.js';
import { confirm, removeButton } from '../ui/dialog.js';
import { act } from '../ui/toast.js';
import { agentName } from './agent-form.js';
import { drivers } from './database-steps.js';
import { grantDialog } from './grants.js';
import { proposeRules } from './proposals.js';
import { sourceWizard } from './source-wizard.js';
import { policyOf, writeBackControls } from './write-back.js';

/** @typedef {import('../dom.js').Child} Child */

const odooKey = 'odoo_*';

/** @param {{ name: string, kind: string, reads: string, writes?: Child, badges: Child, actions?: Child, problem?: string }} source */
const row = ({ name, kind, reads, writes, badges, actions, problem }) => h('li', 'stack tight', h('div', 'source',
  h('div', '', h('h2', '', name), h('p', 'small muted', kind), h('div', 'row badges', badges)),
  h('div', '', h('p', 'caption', t('source.reads')), h('p', '', reads)),
  h('div', '', h('p', 'caption', t('source.writes')), writes ?? h('p', 'muted', t('source.readOnly'))),
  actions && h('div', 'row end', actions)), problem && failure(problem));

/** @param {string} source @param {string[]} [tables] counts only the rules on these */
function ruleBadge(source, tables = ['*']) {
  /** @param {string} entry */
  const covered = (entry) => tables.some((table) => table === '*' || `.${entry}`.toLowerCase().includes(`.${table.split('.').at(-1)}.`.toLowerCase()));
  const n = Object.values(state.settings.rules).filter((rule) => sourceOf(rule) === source && listOf(rule.fields).some(covered)).length;
  return h('a', { className: n ? 'badge good' : 'badge', href: `#/fields/${source}` }, t('source.rules', { n }));
}

/** Every key gets the same policy, and keeps its own categories. @param {string} name @param {string[]} keys */
function writeBack(name, keys) {
  const { tool_egress: egress } = state.settings;
  return writeBackControls(name, policyOf(keys), async (change) => {
    const save = () => update({ tool_egress: Object.fromEntries(keys.map((key) => [key, { ...egress[key], ...change }])) }, { tool_egress: egress });
    if (change.restore_args !== 'restore') return act(save);
    await state.refresh();
    confirm(t('write.confirm', { name }), t('write.confirmAbout'), t('write.restore'), save);
  });
}

/** @param {Api.Database} db @param {Api.Agent[]} agents */
function databaseRow(db, agents) {
  const n = agents.filter((agent) => agent.db_sources.includes(db.name)).length;
  return row({
    name: db.label, kind: drivers.find(([driver]) => driver === db.driver)?.[1] ?? db.driver, problem: db.problem,
    reads: db.allowed_tables[0] === '*' ? t('db.everyTable') : listed(db.allowed_tables),
    badges: [ruleBadge('db', db.allowed_tables), button(n ? t('grant.count', { n }) : t('grant.none'), () => grantDialog(db, agents), `badge ${n ? 'good' : 'warn'}`)],
    actions: [button(t('propose.open'), () => proposeRules(db), 'quiet', db.label), button(t('edit'), () => sourceWizard(agents, { db }), 'quiet', db.label),
      removeButton(db.label, t('db.removeAbout'), () => rpc('db_sources.remove', { name: db.name }))],
  });
}

/** @param {string} name */
const toolRow = (name) => row({
  name: sourceName(name), kind: t('type.tool'), reads: listed(listOf(state.settings.data_sources[name].tools)),
  writes: writeBack(sourceName(name), state.settings.write_back_keys[name] ?? []), badges: ruleBadge(name),
  actions: [button(t('edit'), () => sourceWizard([], { tool: name }), 'quiet', sourceName(name)),
    removeButton(sourceName(name), t('tool.removeAbout'), () => rpc('data_sources.remove', { name }))],
});

function leftovers() {
  const seen = state.settings;
  const owned = [odooKey, ...Object.values(seen.write_back_keys).flat()];
  const keys = Object.keys(seen.tool_egress).filter((key) => !owned.includes(key));
  return keys.length > 0 && card({}, disclosure(t('write.others', { n: keys.length }), h('ul', 'list', keys.map((key) => h('li', 'source',
    h('code', '', key), writeBack(key, [key]),
    h('div', '', h('div', 'row end', removeButton(key, t('write.removeAbout'), (overwrite) => update({ tool_egress: { [key]: null } }, overwrite ? null : seen)))))))));
}

export async function sourcesPage() {
  const [{ sources }, team] = await Promise.all([rpc('db_sources.list'), rpc('agents.list').catch((/** @type {Error} */ error) => error)]);
  const agents = team instanceof Error ? [] : team.agents;
  const stale = agents.filter((agent) => agent.stale_db_sources.length);
  return page('sources', button(t('source.new'), () => sourceWizard(agents), 'primary'),
    team instanceof Error && failure(team),
    stale.length > 0 && notice('warn', stale.map((agent) => h('p', '', t('grant.stale', { name: agentName(agent), ids: listed(agent.stale_db_sources) }))),
      h('a', { href: '#/team' }, t('grant.staleFix'))),
    card({}, h('ul', 'list',
      row({ name: sourceName('odoo'), kind: t('odoo.kind'), reads: t('odoo.reads'), writes: writeBack(sourceName('odoo'), [odooKey]), badges: ruleBadge('odoo') }),
      sources.map((db) => databaseRow(db, agents)),
      Object.keys(state.settings.data_sources).map(toolRow),
      row({ name: sourceName('files'), kind: t('files.kind'), reads: t('files.reads'), badges: [ruleBadge('files'), badge(t('files.ready'))] }))),
    leftovers());
}
