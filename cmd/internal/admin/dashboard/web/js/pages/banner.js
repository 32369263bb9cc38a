// The banner that stands over every page while nothing is protected, and the editor that mends the files.
import { fill, h } from '../dom.js';
import { t, when } from '../i18n.js';
import { rpc } from '../rpc.js';
import { state, update } from '../state.js';
import { button, failure, notice } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { field, select, textarea } from '../ui/inputs.js';
import { act, toasts } from '../ui/toast.js';

/** @param {string} reason */
const mendButton = (reason) => button(t('poison.mend'), () => mend(reason).catch((error) => fill(toasts, failure(error))), 'danger');

/** Why a page cannot be shown, with the editor if the fault is in a file that it has. @param {Error} error */
export const pageFailure = (error) =>
  failure(error, /(config|^profiles\/.+)\.toml:\d/m.test(error.message) ? mendButton(error.message) : button(t('retry'), state.refresh));

/** @param {Api.Settings} settings */
export function banner({ poison, enabled }) {
  if (poison) {
    return notice('danger', h('h2', '', t('poison.title')), h('pre', { tabIndex: 0 }, poison.reason), h('p', '', t('poison.since', { time: when(poison.since) })),
      mendButton(poison.reason));
  }
  return !enabled && notice('warn', h('h2', '', t('off.title')), h('p', '', t('off.about')), button(t('off.on'), () => act(() => update({ enabled: true }, null))));
}

/** @param {string} reason */
async function mend(reason) {
  let { files } = await rpc('config.get');
  const editors = files.map((file) => textarea(file.text, { className: 'mono file', rows: 14 }));
  const menu = select(files.map((file, i) => [String(i), file.name]), '0', { onchange: () => open(Number(menu.value)) });
  const editor = h('div');
  const problems = h('ul', 'list');

  /** @param {number} i */
  function open(i) {
    menu.value = String(i);
    fill(editor, field(t('mend.text'), editors[i], i === 0 ? t('mend.hidden') : ''));
  }
  /** @param {number} i @param {number} line counted from 0 */
  function showLine(i, line) {
    const text = editors[i];
    const all = text.value.split('\n');
    const start = all.slice(0, line).reduce((sum, before) => sum + before.length + 1, 0);
    open(i);
    text.focus();
    text.setSelectionRange(start, start + (all[line]?.length ?? 0));
    text.scrollTop = (text.scrollHeight * (line - 4)) / all.length;
  }
  /** Comments a line out, or the whole table if the line is its header. @param {number} i @param {number} line */
  function switchOff(i, line) {
    const all = editors[i].value.split('\n');
    const isHeader = (/** @type {string} */ text) => text.trimStart().startsWith('[');
    for (let n = line; n < all.length && (n === line || (isHeader(all[line].replace(/^# /, '')) && !isHeader(all[n]))); n++) {
      if (all[n].trim() && !all[n].startsWith('#')) all[n] = `# ${all[n]}`;
    }
    editors[i].value = all.join('\n');
    showLine(i, line);
  }
  /** Lists the mistakes that name a line, and reports whether there were any. @param {string} message */
  function list(message) {
    const found = [...message.matchAll(/^(.*?):(\d+): (.*)$/gm)].map(([, path, number, problem]) => {
      const [i, line] = [Math.max(files.findIndex((file) => file.name === path), 0), Number(number) - 1];
      return { i, line, item: h('li', 'stack tight', h('p', '', h('strong', '', t('mend.line', { file: files[i].name, line: number })), ' ', h('code', '', problem)),
        h('div', 'row', button(t('mend.show'), () => showLine(i, line)), button(t('mend.off'), () => switchOff(i, line)))) };
    });
    fill(problems, found.map(({ item }) => item));
    return found;
  }

  open(0);
  const [first] = list(reason);
  openDialog(t('poison.mend'), [{
    body: () => [first ? problems : h('div', 'stack', h('pre', '', reason), problems), first && h('p', 'small muted', t('mend.caution')),
      files.length > 1 && field(t('mend.file'), menu), editor],
    label: () => t('mend.save'),
    next: async (overwrite) => {
      if (overwrite) {
        // A stand-in names a line by its number, which means nothing in someone else's version.
        const now = (await rpc('config.get')).files;
        if (now[0].revision !== files[0].revision && editors[0].value.includes('«hidden line')) throw new Error(t('mend.stale'));
        files = files.map((file) => ({ ...file, revision: now.find(({ name }) => name === file.name)?.revision ?? '' }));
      }
      const changed = files.map((file, i) => ({ ...file, text: editors[i].value })).filter((file, i) => file.text !== files[i].text.replaceAll('\r\n', '\n'));
      return rpc('config.save', { files: changed }).catch((error) => {
        throw list(error.message).length ? new Error(t('mend.still')) : error;
      });
    },
  }]);
  if (first) showLine(first.i, first.line);
}
