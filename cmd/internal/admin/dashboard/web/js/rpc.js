// Calls the admin API. A call without a good token waits for the operator to sign in.
import { t } from './i18n.js';
import { signIn } from './ui/sign-in.js';

export class Conflict extends Error {}

/** @param {string} token @param {string} method @param {object} params */
function post(token, method, params) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  return fetch('rpc', { method: 'POST', headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' }, body }).catch(() => {
    throw new Error(t('error.offline'));
  });
}

/** @param {string} token */
async function accept(token) {
  if (!/^[ -~]+$/.test(token) || (await post(token, 'redaction.model.status', {})).status === 401) throw new Error(t('signIn.wrong'));
  sessionStorage.setItem('token', token);
}

/**
 * @template {keyof Api.Results} Method
 * @param {Method} method
 * @param {object} [params]
 * @returns {Promise<Api.Results[Method]>}
 */
export async function rpc(method, params = {}) {
  const token = sessionStorage.getItem('token');
  const response = token ? await post(token, method, params) : undefined;
  if (!response || response.status === 401) {
    await signIn(accept);
    return rpc(method, params);
  }
  const { result, error } = await response.json().catch(() => ({ error: { message: t('error.offline') } }));
  if (error?.code === -32009) throw new Conflict(t('error.conflict'));
  if (error) throw new Error(error.message);
  return result;
}

/** Forgets the token. Loading the page anew also drops whatever was typed or shown. */
export function signOut() {
  sessionStorage.removeItem('token');
  location.reload();
}
