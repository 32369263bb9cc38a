// Asks for the admin token, over whatever is open, so that a half-filled form survives a restart of the server.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { failure } from './blocks.js';
import { field, input } from './inputs.js';
import { brand, preferences } from './preferences.js';

/** @type {Promise<void> | undefined} */
let asking;

/** @param {(token: string) => Promise<void>} accept throws for a wrong token */
export function signIn(accept) {
  asking ??= new Promise((resolve) => {
    const token = input('', { type: 'password', required: true, autocomplete: 'current-password' });
    const problem = h('div');
    const form = h('form', 'stack');
    const dialog = h('dialog', { className: 'sign-in', ariaLabel: 'redactkit', onclose: () => dialog.isConnected && dialog.showModal() }, form);
    const draw = () => {
      fill(form, brand(), h('p', 'muted', t('signIn.lead')), field(t('signIn.token'), token, t('signIn.hint')), problem,
        h('button', 'primary', t('signIn.submit')), preferences(draw));
      token.focus();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      accept(token.value.trim()).then(() => {
        dialog.close();
        dialog.remove();
        asking = undefined;
        resolve();
      }, (error) => {
        fill(problem, failure(error));
        token.select();
      });
    };
    draw();
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
