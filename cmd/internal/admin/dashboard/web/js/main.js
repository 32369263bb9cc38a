// The frame: navigation, the banners, and drawing whichever page the address names.
import { fill, h, icon } from './dom.js';
import { t } from './i18n.js';
import { activityPage } from './pages/activity.js';
import { banner, pageFailure } from './pages/banner.js';
import { customPage } from './pages/custom.js';
import { detectionPage } from './pages/detection.js';
import { fieldsPage } from './pages/fields.js';
import { modelCard } from './pages/model.js';
import { playgroundPage } from './pages/playground.js';
import { sourcesPage } from './pages/sources.js';
import { teamPage } from './pages/team.js';
import { valuesPage } from './pages/values.js';
import { rpc, signOut } from './rpc.js';
import { state } from './state.js';
import { button, card, empty, page } from './ui/blocks.js';
import { applyPreferences, brand, preferences } from './ui/preferences.js';
import { toasts } from './ui/toast.js';

/** @typedef {import('./dom.js').PageName} PageName */
/** @type {Record<PageName, (argument: string) => Promise<HTMLElement>>} */
const pages = {
  detection: detectionPage, custom: customPage, fields: fieldsPage, sources: sourcesPage,
  team: teamPage, playground: playgroundPage, values: valuesPage, activity: activityPage,
};
const names = /** @type {PageName[]} */ (Object.keys(pages));

const side = h('aside', 'side');
const banners = h('div', 'banners');
const content = h('div');
const main = h('main', '', banners, content);
const focusHeading = () => content.querySelector('h1')?.focus();
const skip = h('button', { className: 'skip', onclick: focusHeading });
let drawing = 0;
let bannerShown = '';
let statusDrawn = '';

/** @param {Api.Settings} settings */
const statusOf = ({ protection, poison }) => JSON.stringify([protection, poison]);

function drawBanner() {
  const now = JSON.stringify([statusOf(state.settings), state.unreachable, document.documentElement.lang]);
  if (now !== bannerShown) fill(banners, banner(state.settings));
  bannerShown = now;
}

/** No setting is in force while the config is broken, so none is shown. A missing NER model can still be fetched. @param {PageName} name */
async function brokenPage(name) {
  const { available_profiles: all, profiles } = state.settings;
  const needsModel = all.some((profile) => profile.requires_model && profiles.includes(profile.name));
  return page(name, [], card({}, empty(name, t('poison.noSettings'), t('poison.noSettingsAbout'))), needsModel && await modelCard());
}

/** Draws again, and keeps the focus on the control that had it. */
state.refresh = async () => {
  const [wanted, argument = ''] = location.hash.slice(2).split('/');
  const name = names.find((known) => known === wanted) ?? 'detection';
  const mine = ++drawing;
  main.ariaBusy = 'true';
  const drawn = await rpc('redaction.get').then((settings) => {
    state.settings = settings;
    state.unreachable = false;
    statusDrawn = statusOf(settings);
    drawBanner();
    return settings.poison && name !== 'activity' ? brokenPage(name) : pages[name](argument);
  }).catch((error) => page(name, [], pageFailure(error)));
  // A drawing from before a save would put its switch back. The last save draws again.
  if (mine !== drawing || state.saving) return;

  const controls = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.frame :is(a, button, input, select, textarea, summary, h1)')]);
  const nameOf = (/** @type {Element} */ element) => element.getAttribute('name') ?? element.ariaLabel ?? element.textContent;
  const focused = controls().find((control) => control === document.activeElement);
  const twins = () => controls().filter((control) => focused && nameOf(control) === nameOf(focused));
  const place = focused ? twins().indexOf(focused) : -1;
  document.title = `${t(`nav.${name}`)} · redactkit`;
  skip.textContent = t('skip');
  fill(side, brand(), h('nav', '', names.map((to) => h('a', { href: `#/${to}`, ariaCurrent: to === name ? 'page' : null }, icon(to), t(`nav.${to}`)))),
    preferences(state.refresh, button(t('signOut'), signOut, 'quiet')));
  fill(content, drawn);
  main.ariaBusy = 'false';
  if (focused) (twins()[place] ?? content.querySelector('h1'))?.focus({ preventScroll: true });
};

applyPreferences();
document.body.append(skip, h('div', 'frame', side, main), toasts);
addEventListener('hashchange', () => state.refresh().then(focusHeading));
await state.refresh();

// Someone may change the files by hand, or stop the server. The page under an open form waits until that is closed.
setInterval(async () => {
  if (document.hidden || document.querySelector('dialog.sign-in')) return;
  const now = await rpc('redaction.get').catch(() => undefined);
  const wasUnreachable = state.unreachable;
  state.unreachable = !now;
  if (now) {
    const { poison, protection, profiles, available_profiles } = now;
    state.settings = { ...state.settings, poison, protection, profiles, available_profiles };
  }
  if (state.settings.protection) drawBanner();
  if (now && (wasUnreachable || statusOf(now) !== statusDrawn) && !document.querySelector('dialog') && main.ariaBusy !== 'true') state.refresh();
}, 4000);
