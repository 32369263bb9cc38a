// What a session masks everywhere, with a way to release a false value, and to erase a person.
import { fill, h } from '../dom.js';
import { t } from '../i18n.js';
import { rpc } from '../rpc.js';
import { categoryName, state } from '../state.js';
import { button, card, empty, load, notice, page, table } from '../ui/blocks.js';
import { confirm, openDialog } from '../ui/dialog.js';
import { field, input, Invalid, lines, select, textarea } from '../ui/inputs.js';
import { pager } from '../ui/pager.js';
import { pageFailure } from './banner.js';

/** The choice outlasts a redrawing of the page. */
const chosen = { owner: 'local', session: 'default' };

/** @param {Api.KnownValue} known @param {boolean} revealed */
function row({ token, category, rule_id: rule, value }, revealed) {
  const params = { ...chosen, token };
  const release = () => confirm(t('values.releaseAsk'), t('values.releaseAbout'), t('values.release'), () => rpc('values.allow', params));
  return { cells: [
    value ? h('code', '', value) : h('span', 'muted', revealed ? t('values.restricted') : '••••'),
    [categoryName(category), h('p', 'muted', h('code', '', rule))],
    h('code', 'token', token),
    h('div', 'row end', button(t('values.release'), release, 'quiet', value || token)),
  ] };
}

async function valueList() {
  const { sessions } = await rpc('sessions.list', { owner: chosen.owner });
  if (!sessions.length) return empty('values', t('values.noSessions'), t('values.noSessionsAbout'));
  if (!sessions.includes(chosen.session)) chosen.session = sessions[0];
  const session = select(sessions.map((id) => [id, id]), chosen.session);
  const search = input('', { className: 'mono', placeholder: 'PERSON' });

  // Each reveal is logged, so it holds for one page only.
  let revealNext = false;
  const pages = pager(async (offset) => {
    const reveal = revealNext;
    revealNext = false;
    const { values, total } = await rpc('values.list', { ...chosen, search: search.value, offset, reveal });
    const rows = table([t('values.value'), t('try.rule'), t('try.token'), ''], values.map((value) => row(value, reveal)));
    return { total, body: total ? rows : h('p', 'muted', t('values.none')) };
  });
  const reveal = button(t('values.reveal'), () => {
    revealNext = true;
    return pages.reload();
  });
  session.onchange = () => {
    chosen.session = session.value;
    pages.restart();
  };
  search.oninput = pages.restartSoon;
  await pages.restart();
  return [
    h('div', 'columns', field(t('values.session'), session), field(t('values.search'), search)),
    h('div', 'row small muted', reveal, t('values.revealAbout')), pages.element,
  ];
}

function erasePerson() {
  const owner = input(chosen.owner, { className: 'mono', required: true });
  const values = textarea('', { rows: 4, placeholder: 'Mei Lin\nmei@example.com' });
  let erased = 0;
  openDialog(t('erase.title'), [{
    name: t('erase.choose'),
    body: () => [field(t('values.owner'), owner), field(t('erase.values'), values, t('erase.valuesHint')), notice('warn', t('erase.about'))],
    label: () => t('erase.do'),
    next: async () => {
      if (!lines(values).length) throw new Invalid(values, t('erase.valuesHint'));
      ({ erased } = await rpc('values.erase', { owner: owner.value.trim(), values: lines(values) }));
      values.value = '';
      await state.refresh();
    },
  }, {
    name: t('check.result'),
    body: () => (erased ? notice('good', t('erase.done', { n: erased })) : notice('warn', t('erase.nothing'))),
    label: () => t('close'),
  }], { danger: true, disposable: true });
}

export async function valuesPage() {
  const owner = input(chosen.owner, { className: 'mono' });
  const list = h('div', 'stack');
  owner.onchange = () => {
    chosen.owner = owner.value.trim();
    fill(list);
    load(list, valueList);
  };
  fill(list, await valueList().catch(pageFailure));
  return page('values', button(t('erase.title'), erasePerson),
    card({ title: t('values.title'), about: t('values.about') }, field(t('values.owner'), owner, t('values.ownerHint')), list));
}
