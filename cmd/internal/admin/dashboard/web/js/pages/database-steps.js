// A database's steps of the wizard: the connection, a real test, and the grants.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { disclosure, notice } from '../ui/blocks.js';
import { check, checks, field, input, Invalid, select } from '../ui/inputs.js';
import { grantPicker } from './grants.js';

/** @type {[string, string][]} */
export const drivers = [['postgres', 'PostgreSQL'], ['mysql', 'MySQL / MariaDB'], ['sqlite', 'SQLite']];

/** @type {Record<string, string>} */
const samples = { postgres: 'postgres://reader:password@db.example.com/crm', mysql: 'mysql://reader:password@db.example.com/crm', sqlite: '/srv/data/crm.db' };

/** @param {Api.Agent[]} agents @param {Api.Database} [db] @returns {import('../ui/dialog.js').Step[]} */
export function databaseSteps(agents, db) {
  let [name, expect] = [db?.name, db];
  let privileges = db?.respect_privileges ?? true;
  let everything = db?.allowed_tables[0] === '*';
  /** @type {Api.Results['db_sources.test']} */
  let tested;
  const allowed = new Set(everything ? [] : db?.allowed_tables);
  const label = input(db?.label, { required: true, placeholder: t('db.labelSample') });
  const driver = select(drivers, db?.driver);
  const url = input(db?.url, { className: 'mono', required: !db, autocomplete: 'new-password' });
  const rows = input(db?.max_rows || '', { type: 'number', min: '1', max: '1000', placeholder: '200' });
  const timeout = input(db?.timeout_ms || '', { type: 'number', min: '100', max: '120000', placeholder: '10000' });
  const role = input(db?.role);
  const postgresOnly = h('div', 'stack', field(t('db.role'), role, t('db.roleHint')), check(t('db.privileges'), privileges, (on) => { privileges = on; }));
  const grants = grantPicker(agents, db?.name);

  let shown = false;
  const show = check(t('db.showUrl'), shown, (on) => {
    shown = on;
    followDriver();
  });

  function followDriver() {
    // A SQLite path holds no password.
    show.hidden = driver.value === 'sqlite';
    url.type = shown || show.hidden ? 'text' : 'password';
    url.placeholder = db?.driver === driver.value && !db.url ? t('db.stored') : samples[driver.value];
    postgresOnly.hidden = driver.value !== 'postgres';
  }
  driver.onchange = followDriver;
  followDriver();

  const settings = () => ({
    name, label: label.value, driver: driver.value, url: url.value, max_rows: Number(rows.value), timeout_ms: Number(timeout.value),
    ...(driver.value === 'postgres' && { role: role.value, respect_privileges: privileges }),
  });
  const tables = h('fieldset', 'stack');

  return [{
    body: () => [
      h('div', 'columns', field(t('name'), label), field(t('db.driver'), driver)),
      field(t('db.url'), url, t('db.urlHint')), show,
      disclosure(t('advanced'), h('div', 'columns', field(t('db.rows'), rows), field(t('db.timeout'), timeout)), postgresOnly,
        name && field(t('source.id'), input(name, { readOnly: true }))),
    ],
    label: () => t('db.test'),
    next: async () => { tested = await rpc('db_sources.test', settings()); },
  }, {
    body: () => {
      const names = new Set([...tested.tables.map((table) => table.name), ...allowed]);
      tables.replaceChildren(checks(t('db.tables'), [...names].map((table) => [table, table]), allowed));
      tables.hidden = everything || !names.size;
      return [
        tested.tables.length ? notice('good', t('db.connected', { n: tested.tables.length })) : notice('warn', t('db.noTables')),
        tested.warnings.length > 0 && notice('warn', h('strong', '', t('db.tooStrong')), tested.warnings.join('\n')),
        tables,
        check(t('db.allowAll'), everything, (on) => { tables.hidden = everything = on; }),
      ];
    },
    next: () => {
      if (!everything && !allowed.size) throw new Invalid(tables.querySelector('input') ?? tables, t('db.pickTable'));
    },
  }, {
    body: () => [grants.element, notice('', t('db.readOnly'))],
    next: async (overwrite) => {
      grants.validate();
      const outcome = await rpc('db_sources.upsert', { ...settings(), allowed_tables: everything ? ['*'] : [...allowed], expect: overwrite ? undefined : expect });
      // Should the grants be refused, the next try edits what was just saved.
      [name, expect] = [outcome.name, undefined];
      await grants.save(String(name));
      return outcome;
    },
  }];
}
