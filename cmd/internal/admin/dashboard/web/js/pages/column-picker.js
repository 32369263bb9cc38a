// Offers a source's real tables and columns, as boxes that edit a list of "table.column" lines.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { load, notice } from '../ui/blocks.js';
import { checks, field, lines, select } from '../ui/inputs.js';

/** @typedef {import('../dom.js').Child} Child */

/** @param {HTMLTextAreaElement} fields @param {string} table @param {string[]} columns */
function boxes(fields, table, columns) {
  const area = h('div');
  /** A header may wrap inside its cell, and a rule takes any white space as one space. @param {string} name @returns {[string, string]} */
  const option = (name) => [`${table}.${name.trim().replace(/\s+/g, ' ')}`, name];
  /** @type {[string, string][]} */
  const options = [...columns.map(option), [`${table}.*`, t('picker.every')]];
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
 * @param {(i: number) => Promise<Child>} open
 * @param {string} [first] the choice to start with
 */
function menu(label, names, open, first) {
  const below = h('div', 'stack');
  const chosen = select(names.map((name) => [name, name]), first);
  const show = () => load(below, () => open(chosen.selectedIndex));
  chosen.onchange = show;
  show();
  return [field(label, chosen), below];
}

/** Finds the table that the fields already name. @param {string[]} names @param {HTMLTextAreaElement} fields */
const named = (names, fields) => names.find((name) => fields.value.startsWith(`${name.split('/').at(-1)}.`));

/** @param {HTMLTextAreaElement} fields */
async function databases(fields) {
  const { sources } = await rpc('db_sources.list');
  if (!sources.length) return notice('', t('picker.noDatabase'));
  /** @param {number} i */
  const tablesOf = async (i) => {
    const { tables } = await rpc('db_sources.tables', { name: sources[i].name });
    if (!tables.length) return notice('warn', t('db.noTables'));
    const names = tables.map(({ name }) => name);
    return menu(t('picker.table'), names, async (j) => boxes(fields, names[j], tables[j].columns.map(({ name }) => name)), named(names, fields));
  };
  return sources.length === 1 ? tablesOf(0) : menu(t('picker.connection'), sources.map(({ label }) => label), tablesOf);
}

/** The encodings that the operator chose for text files, by path. @type {Record<string, string>} */
export const encodings = {};

/** @param {string} path */
const encodingMenu = (path) => select([
  ['', t('picker.encodingDefault')], ['utf-8', 'UTF-8'], ['shift_jis', 'Shift_JIS'], ['euc-jp', 'EUC-JP'], ['big5', 'Big5'], ['windows-1252', 'Windows-1252'],
], encodings[path]);

/** @param {HTMLTextAreaElement} fields @param {string} path */
async function workbook(fields, path) {
  const first = await rpc('files.columns', { path });
  if (first.sheets.length < 2) return boxes(fields, first.table, first.columns);
  return menu(t('picker.sheet'), first.sheets, async (i) => {
    const { table, columns } = await rpc('files.columns', { path, sheet: first.sheets[i] });
    return [boxes(fields, table, columns), h('p', 'small muted', t('picker.everySheet'))];
  }, first.sheet);
}

/** @param {HTMLTextAreaElement} fields @param {string} path */
function textFile(fields, path) {
  const encoding = encodingMenu(path);
  const below = h('div', 'stack');
  const show = () => load(below, async () => {
    encodings[path] = encoding.value;
    const { table, columns } = await rpc('files.columns', { path, encoding: encoding.value });
    return [boxes(fields, table, columns), encoding.value && h('p', 'small muted', t('picker.encodingHint', { name: encoding.value }))];
  });
  encoding.onchange = show;
  show();
  return [field(t('picker.encoding'), encoding), below];
}

/** @param {HTMLTextAreaElement} fields */
async function localFiles(fields) {
  const { files } = await rpc('files.list');
  if (!files.length) return notice('', t('picker.noFile'));
  const names = files.map(({ name }) => name);
  /** @param {number} i */
  const open = async (i) => (files[i].tool === 'xlsx_read' ? workbook(fields, files[i].path) : textFile(fields, files[i].path));
  return menu(t('picker.file'), names, open, named(names, fields));
}

/** @param {HTMLElement} area @param {string} source @param {HTMLTextAreaElement} fields */
export function columnPicker(area, source, fields) {
  fill(area);
  fields.oninput = null;
  return load(area, async () => (source === 'db' ? databases(fields) : source === 'files' && localFiles(fields)));
}
