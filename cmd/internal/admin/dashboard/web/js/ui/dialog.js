// Dialogs of one step or several. A failure keeps the dialog open, with all that was typed.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { Conflict } from '../rpc.js';
import { state } from '../state.js';
import { button, failure, pressed, whileBusy } from './blocks.js';
import { Invalid } from './inputs.js';
import { saved } from './toast.js';

/**
 * @typedef {object} Step
 * @property {string} [name]
 * @property {() => import('../dom.js').Child} body
 * @property {(overwrite: boolean) => unknown} [next] throws to stay on the step; the last step's returns what it saved, if anything
 * @property {() => string} [label] of the button that goes on
 */

/**
 * @param {string} title
 * @param {Step[]} steps
 * @param {{ first?: number, narrow?: boolean, danger?: boolean, disposable?: boolean }} [options]
 *   first is the step to open on; a disposable dialog closes without asking
 * @returns {() => void} asks the step for its label again
 */
export function openDialog(title, steps, { first = 0, narrow, danger, disposable } = {}) {
  const opener = pressed.last;
  let at = first;
  let typed = false;
  /** @type {HTMLElement | undefined} */
  let mistaken;
  const progress = h('ol', { className: 'steps', hidden: steps.length === 1 });
  const body = h('div', { className: 'body stack', tabIndex: -1 });
  const problem = h('div', 'failure');
  const back = button(t('back'), () => show(at - 1));
  const submit = h('button', danger ? 'danger' : 'primary');
  const cancel = button(t('cancel'), leave, 'quiet');
  const form = h('form', '', h('header', '', h('h2', '', title), progress), body, problem, h('footer', '', cancel, back, submit));
  const dialog = h('dialog', { className: narrow ? 'narrow' : '', ariaLabel: title }, form);

  function close() {
    dialog.close();
    dialog.remove();
  }
  function leave() {
    if (typed && !disposable) confirm(t('discard.title'), t('discard.about'), t('discard'), () => void setTimeout(close));
    else close();
  }
  /** Drops this form, and opens a new one from the page as it is now. */
  async function startAgain() {
    close();
    await state.refresh();
    const nameOf = (/** @type {Element | undefined} */ control) => control?.ariaLabel ?? control?.textContent;
    if (!danger) [...document.querySelectorAll('main button')].find((control) => nameOf(control) === nameOf(opener))?.dispatchEvent(new MouseEvent('click'));
  }
  function relabel() {
    submit.textContent = steps[at].label?.() ?? t(at === steps.length - 1 ? 'save' : 'next');
  }
  /** @param {number} step */
  function show(step) {
    at = step;
    fill(progress, steps.map(({ name }, i) => h('li', { className: i < at ? 'done' : '', ariaCurrent: i === at ? 'step' : null }, `${i + 1}. ${name}`)));
    fill(body, steps[at].body());
    fill(problem);
    relabel();
    back.hidden = at === first;
    const control = /** @type {HTMLElement | null} */ (body.querySelector('input:not([type=radio]:not(:checked), [readonly]), textarea, select'));
    (control ?? (danger ? cancel : body)).focus();
  }
  /** @param {boolean} overwrite */
  const advance = (overwrite) => whileBusy(submit, async () => {
    fill(problem);
    try {
      const outcome = await steps[at].next?.(overwrite);
      if (at < steps.length - 1) return show(at + 1);
      close();
      if (outcome) await saved(outcome);
    } catch (error) {
      if (error instanceof Conflict) await state.refresh();
      fill(problem, failure(error, error instanceof Conflict && h('div', 'row', button(t('reload'), startAgain), button(t('overwrite'), () => advance(true)))));
      relabel();
      if (error instanceof Invalid) {
        mistaken = error.control;
        error.control.ariaInvalid = 'true';
        error.control.closest('details')?.setAttribute('open', '');
        error.control.focus();
      }
    }
  });

  form.onsubmit = (event) => {
    event.preventDefault();
    advance(false);
  };
  form.oninput = (event) => {
    const control = /** @type {HTMLInputElement} */ (event.target);
    typed ||= control.type !== 'radio';
    relabel();
    if (mistaken) {
      mistaken.ariaInvalid = null;
      mistaken = undefined;
      fill(problem);
    }
  };
  form.onchange = form.onclick = relabel;
  body.onscroll = () => form.classList.toggle('scrolled', body.scrollTop > 0);
  // The browser lets a second Escape through whatever the cancel event says, so the key itself is taken.
  dialog.onkeydown = (event) => {
    if (event.key !== 'Escape' || event.isComposing) return;
    event.preventDefault();
    leave();
  };
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  show(first);
  return relabel;
}

/** Asks before something that cannot be undone. @param {string} title @param {string} about @param {string} label @param {Step['next']} work */
export function confirm(title, about, label, work) {
  openDialog(title, [{ body: () => h('p', 'muted', about), label: () => label, next: work }], { narrow: true, danger: true });
}

/** A button that removes a thing, after asking. @param {string} name @param {string} about @param {Step['next']} work */
export const removeButton = (name, about, work) =>
  button(t('remove'), () => confirm(t('remove.title', { name }), about, t('remove'), work), 'quiet', name);
