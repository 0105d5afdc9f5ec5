// Starts the page, and shows the view that the URL names.

const { scorecard, environment: recorded } = readData('index');
const environment = recorded ?? {};
const main = document.querySelector('main');

// Where the reader left the list, so that going back finds the same filters.
let listAddress = '#';

function render() {
  const id = route().case;
  const place = scorecard.cases.findIndex((item) => item.id === id);
  const item = scorecard.cases[place];
  try {
    fill(main, item ? caseView(item, place, listAddress) : [
      id && el('p.notice', 'This report has no case ', el('code', id), '.'),
      overview(scorecard, environment),
    ]);
  } catch (error) {
    fill(main, el('h1', { tabindex: -1 }, 'These results cannot be shown'),
      el('p.notice', `The scorecard or the evidence is not as Soundstage writes it: ${error.message}`));
  }
  document.title = visible(`${main.querySelector('h1').textContent} · Soundstage`);
}

function navigate({ oldURL }) {
  const from = new URL(oldURL).hash;
  const left = new URLSearchParams(from.slice(1)).get('case');
  if (left === null) listAddress = from || '#';
  render();
  const { case: id, run } = route();
  const row = !id && [...main.querySelectorAll('.cases a')].find((link) => link.hash === address({ case: left }));
  const target = row || (run && document.getElementById('run')) || main.querySelector('h1');
  if (!run) scrollTo(0, 0);
  target.focus();
  if (run) target.scrollIntoView();
}

function onShortcut(press) {
  if (press.target.matches('input[type=search]') || press.ctrlKey || press.metaKey || press.altKey) return;
  if (press.key === 'Escape' && route().case) location.hash = listAddress;
  const search = main.querySelector('input[type=search]');
  if (press.key === '/' && search) {
    press.preventDefault();
    search.focus();
  }
}

function offerThemes(button) {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === 'dark' : system.matches);
  const label = () => fill(button, isDark() ? 'Light theme' : 'Dark theme');
  button.addEventListener('click', () => {
    root.dataset.theme = isDark() ? 'light' : 'dark';
    label();
  });
  system.addEventListener('change', label);
  label().hidden = false;
}

const commit = environment.commit && `commit ${String(environment.commit).slice(0, 7)}${environment.dirty ? ', with changes' : ''}`;
const github = environment.github && `${environment.github} GitHub`;
fill(document.getElementById('about'), [instant(environment.started_at), commit, github].filter(Boolean).join(' · '));
offerThemes(document.getElementById('theme'));
addEventListener('hashchange', navigate);
addEventListener('keydown', onShortcut);
// The attempts' details come later in the file than this script.
if (document.readyState === 'loading') addEventListener('DOMContentLoaded', () => route().case && render());
render();
