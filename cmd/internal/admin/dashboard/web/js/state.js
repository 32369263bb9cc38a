// The settings as they were last read, and the way to have the page drawn again.
import { tOr } from './i18n.js';
import { rpc } from './rpc.js';

export const state = {
  settings: /** @type {Api.Settings} */ ({}),
  /** How many saves from controls on the page are under way. */
  saving: 0,
  /** It is set while the server does not answer, so nothing is known of the protection. */
  unreachable: false,
  /** The frame replaces this. */
  refresh: async () => {},
};

/**
 * Changes keys of [redaction], unless someone else has changed them since seen was read.
 * @param {Record<string, any>} patch
 * @param {Record<string, any> | null} seen null saves over their change
 */
export function update(patch, seen) {
  if (!seen) return rpc('redaction.update', patch);
  const expect = Object.entries(patch).map(([key, value]) => [
    key,
    typeof value === 'object' && !Array.isArray(value) ? Object.fromEntries(Object.keys(value).map((name) => [name, seen[key][name] ?? null])) : seen[key],
  ]);
  return rpc('redaction.update', { ...patch, expect: Object.fromEntries(expect) });
}

/** Reports whether the engine runs a rule. @param {string} id @param {string} profile "" for the config itself */
export const inForce = (id, profile) => state.settings.protection.rules[id] === profile;

/** @param {string} category */
export const categoryName = (category) => state.settings.category_labels[category] ?? tOr(`category.${category}`, category);

/** The source of a db_field rule, under its present name. @param {Api.Rule} rule */
export const sourceOf = (rule) => (rule.type === 'db_field' ? String(rule.source ?? rule.connector ?? 'odoo').replace(/^duduclaw_(db|files)$/, '$1') : '');

/** @param {string} source */
export const sourceName = (source) => state.settings.data_sources[source]?.label || tOr(`source.${source}`, source);

/** A list from a config that may be broken. @param {unknown} value @returns {string[]} */
export const listOf = (value) => [value ?? []].flat().map(String);
