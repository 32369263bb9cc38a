// Offers a source's real tables and columns, as boxes that edit a list of "table.column" lines.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { load, notice } from '../ui/blocks.js';
import { checks, field, lines, select } from '../ui/inputs.js';

/** @param {HTMLTextAreaElement} fields @param {string} table @param {string[]} columns */
function boxes(fields, table, columns) {
  const area = h('div');
  /** @type {[string, string][]} */
  const options = [...columns.map((name) => /** @type {[string, string]} */ ([`${table}.${name}`, name])), [`${table}.*`, t('picker.every')]];
  const draw = () => fill(area, checks(t('picker.columns'), options, new Set(lines(fields)), (entry, on) => {
    fields.value = [...lines(fields).filter((line) => line !== entry), ...(on ? [entry] : [])].join('\n');
  }));
  fields.oninput = draw;
  draw();
  return area;
}

/**
 * A menu, and under it what its choice leads to.
 * @param {string} label
 * @param {string[]} names
 * @param {(i: number) => Promise<import('../dom.js').Child>} open
 * @param {HTMLTextAreaElement} fields opens on a table that it already names
 */
function menu(label, names, open, fields) {
  const below = h('div', 'stack');
  const chosen = select(names.map((name) => [name, name]), names.find((name) => fields.value.startsWith(`${name}.`)));
  const show = () => load(below, () => open(chosen.selectedIndex));
  chosen.onchange = show;
  show();
  return [field(label, chosen), below];
}

/** @param {HTMLTextAreaElement} fields */
async function databases(fields) {
  const { sources } = await rpc('db_sources.list');
  if (!sources.length) return notice('', t('picker.noDatabase'));
  /** @param {number} i */
  const tablesOf = async (i) => {
    const { tables } = await rpc('db_sources.tables', { name: sources[i].name });
    if (!tables.length) return notice('warn', t('db.noTables'));
    return menu(t('picker.table'), tables.map(({ name }) => name), async (j) => boxes(fields, tables[j].name, tables[j].columns.map(({ name }) => name)), fields);
  };
  return sources.length === 1 ? tablesOf(0) : menu(t('picker.connection'), sources.map(({ label }) => label), tablesOf, fields);
}

/** @param {HTMLTextAreaElement} fields */
async function localFiles(fields) {
  const { files } = await rpc('files.list');
  if (!files.length) return notice('', t('picker.noFile'));
  return menu(t('picker.file'), files.map(({ name }) => name), async (i) => {
    const { table, columns } = await rpc('files.columns', { path: files[i].path });
    return boxes(fields, table, columns);
  }, fields);
}

/** @param {HTMLElement} area @param {string} source @param {HTMLTextAreaElement} fields */
export function columnPicker(area, source, fields) {
  fill(area);
  return load(area, async () => (source === 'db' ? databases(fields) : source === 'files' && localFiles(fields)));
}
