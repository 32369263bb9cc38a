// The four steps that add a source. An edit starts at the second.
import { h } from '../dom.js';
import { t } from '../i18n.js';
import { sourceName } from '../state.js';
import { openDialog } from '../ui/dialog.js';
import { choices } from '../ui/inputs.js';
import { databaseSteps } from './database-steps.js';
import { toolSteps } from './tool-steps.js';

/** @param {Api.Agent[]} agents @param {{ db?: Api.Database, tool?: string }} [edited] */
export function sourceWizard(agents, { db, tool } = {}) {
  const ways = { db: databaseSteps(agents, db), tool: toolSteps(tool) };
  /** @type {'db' | 'tool'} */
  let type = tool ? 'tool' : 'db';
  const name = db?.label ?? (tool && sourceName(tool));
  const names = [t('step.connect'), t('step.test'), t('step.access')];
  openDialog(name ? t('edit.title', { name }) : t('source.new'), [{
    name: t('step.type'),
    body: () => [
      choices(t('type.ask'), [['db', t('type.db'), t('type.dbAbout')], ['tool', t('type.tool'), t('type.toolAbout')]], type, (chosen) => { type = chosen; }),
      h('p', 'small muted', t('type.builtIn')),
    ],
  }, ...names.map((stepName, i) => ({
    name: stepName,
    body: () => ways[type][i].body(),
    next: (/** @type {boolean} */ overwrite) => ways[type][i].next?.(overwrite),
    label: () => ways[type][i].label?.() ?? t(i === names.length - 1 ? 'save' : 'next'),
  }))], { first: name ? 1 : 0 });
}
