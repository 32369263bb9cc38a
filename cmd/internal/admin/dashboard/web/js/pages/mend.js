// The editor that mends the config and the profile files. The server checks the text as it is typed.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { Conflict, rpc } from '../rpc.js';
import { button, failure, load, notice } from '../ui/blocks.js';
import { openDialog } from '../ui/dialog.js';
import { field, select, textarea } from '../ui/inputs.js';
import { toasts } from '../ui/toast.js';

export const mendButton = () => button(t('poison.mend'), () => mend().catch((error) => fill(toasts, failure(error))), 'danger');

/** @param {HTMLTextAreaElement} editor @param {number} first counted from 1 @param {number} last */
function selectLines(editor, first, last) {
  const all = editor.value.split('\n');
  const lengthOf = (/** @type {number} */ count) => all.slice(0, count).reduce((sum, line) => sum + line.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(lengthOf(first - 1), lengthOf(last) - 1);
  editor.scrollTop = (editor.scrollHeight * (first - 5)) / all.length;
}

async function mend() {
  let { files } = await rpc('config.get');
  const editors = files.map((file) => textarea(file.text, { className: 'mono file', rows: 14, oninput: edited }));
  const menu = select(files.map((file, i) => [String(i), file.name]), '0', { onchange: () => open(Number(menu.value)) });
  const editor = h('div');
  const mistakes = h('div', 'stack');
  let timer = 0;

  const changedFiles = () => files.map((file, i) => ({ ...file, text: editors[i].value }))
    .filter((file, i) => file.text !== files[i].text.replaceAll('\r\n', '\n'));

  /** @param {number} i */
  function open(i) {
    menu.value = String(i);
    fill(editor, field(t('mend.text'), editors[i], i === 0 ? t('mend.hidden') : ''));
  }
  /** The listed line numbers are of the text before the edit, so they cannot be acted on. */
  function edited() {
    for (const control of mistakes.querySelectorAll('button')) control.disabled = true;
    clearTimeout(timer);
    timer = setTimeout(check, 300);
  }
  /** @param {number} i @param {{ first: number, last: number }} lines */
  function commentOut(i, { first, last }) {
    editors[i].value = editors[i].value.split('\n').map((line, n) => (n + 1 >= first && n < last && line.trim() ? `# ${line}` : line)).join('\n');
    open(i);
    selectLines(editors[i], first, last);
    edited();
  }
  /** @param {Api.Mistake} mistake */
  function item({ file, line, problem, comment }) {
    const i = files.findIndex(({ name }) => name === file);
    if (i < 0) return h('li', '', h('code', '', problem));
    const show = () => {
      open(i);
      selectLines(editors[i], comment?.first ?? line, comment?.last ?? line);
    };
    return h('li', 'stack tight', h('p', '', h('strong', '', t('mend.line', { file, line })), ' ', h('code', '', problem)),
      h('div', 'row', button(t('mend.show'), show), comment && button(t('mend.off'), () => commentOut(i, comment))));
  }
  const check = () => load(mistakes, async () => {
    const asked = JSON.stringify(changedFiles());
    const found = (await rpc('config.check', { files: changedFiles() })).mistakes;
    if (asked !== JSON.stringify(changedFiles())) return h('p', 'small muted', t('working'));
    if (!found.length) return notice('', t('mend.none'));
    return [h('ul', 'list', found.map(item)), found.some(({ comment }) => comment) && h('p', 'small muted', t('mend.caution'))];
  });

  /** Takes the files' present revisions, so that the save goes over someone else's. */
  async function adoptRevisions() {
    const now = (await rpc('config.get')).files;
    // A placeholder names a line by its number, which means nothing in someone else's version.
    if (now[0].revision !== files[0].revision && editors[0].value.includes('«hidden line')) throw new Error(t('mend.stale'));
    files = files.map((file) => ({ ...file, revision: now.find(({ name }) => name === file.name)?.revision ?? '' }));
  }

  open(0);
  await check();
  openDialog(t('poison.mend'), [{
    body: () => [mistakes, files.length > 1 && field(t('mend.file'), menu), editor],
    label: () => t('mend.save'),
    next: async (overwrite) => {
      if (overwrite) await adoptRevisions();
      return rpc('config.save', { files: changedFiles() }).catch(async (error) => {
        if (error instanceof Conflict) throw error;
        await check();
        throw mistakes.querySelector('li') ? new Error(t('mend.still')) : error;
      });
    },
  }]);
}
