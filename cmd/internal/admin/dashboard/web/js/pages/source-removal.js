// Removes a source, after listing what depends on it.
import { fill, h } from '../dom.js';
import { listed, t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { button, failure, notice } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { toasts } from '../ui/toast.js';

/** @param {'db' | 'tool'} kind @param {string} name @param {string} label */
async function ask(kind, name, label) {
  const method = kind === 'db' ? 'db_sources.remove' : 'data_sources.remove';
  const { rules, grants, write_back: keys } = await rpc(method, { name, dry_run: true });
  openDialog(t('remove.title', { name: label }), [{
    body: () => [
      h('p', 'muted', t(`${kind}.removeAbout`)),
      rules.length > 0 && notice('warn', t(`${kind}.removeRules`, { names: listed(rules) })),
      grants.length > 0 && notice('', t('db.removeGrants', { names: listed(grants) })),
      keys.length > 0 && notice('', t('tool.removeWriteBack', { names: listed(keys) })),
    ],
    label: () => t('remove'),
    next: () => rpc(method, kind === 'db' ? { name } : { name, remove_rules: rules }),
  }], { narrow: true, danger: true });
}

/** @param {'db' | 'tool'} kind @param {string} name @param {string} label */
export const removeSourceButton = (kind, name, label) =>
  button(t('remove'), () => ask(kind, name, label).catch((error) => fill(toasts, failure(error))), 'quiet', label);
