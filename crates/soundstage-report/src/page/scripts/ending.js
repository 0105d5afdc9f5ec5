// GitHub as the attempt left it. Bodies are shown as they were typed, not as Markdown.

const OPEN_ITEMS = 4;

function endingView(ending) {
  if (!ending?.repos?.length) return null;
  return el('div.ending', card('GitHub as it ended', null, ending.repos.map(repoView), leftOut(ending, 'repositories')));
}

function repoView(repo) {
  const items = [...repo.issues, ...repo.pulls];
  return el('div.repo',
    el('h3', repo.name),
    items.map((item, index) => itemView(item, index < OPEN_ITEMS)),
    leftOut(repo, 'issues and pull requests'),
    checksView('Checks on the default branch', repo.checks));
}

function leftOut({ left_out: number }, what) {
  return number > 0 && el('p.notice', `Left out: ${count(number)} more ${what}.`);
}

function itemView(item, open) {
  const isPull = isPresent(item.head);
  const state = item.draft && item.state === 'open' ? 'draft' : item.state;
  const summary = [
    el('span.state', { 'data-state': state }, state),
    el('b', item.title),
    el('span.faint', `${isPull ? 'pull request' : 'issue'} #${item.number}`),
    item.labels.map((label) => el('span.chip', label)),
  ];
  const notes = [isPull && `${item.head} → ${item.base}`, item.assignees.length > 0 && `assigned to ${item.assignees.join(', ')}`];
  const content = () => [
    commentView({ ...item, note: notes.filter(Boolean).join(' · ') }),
    item.comments.map(commentView),
    leftOut(item, 'comments'),
    checksView('Checks', item.checks),
    item.diff ? diffView(item.diff) : null,
  ];
  return el('div.item', fold(summary, content, open));
}

function commentView({ kind, author, created_at, note, body, edits }) {
  const version = (edit, index) => el('li',
    el('p.faint.small', `${index === 0 ? 'Written' : 'Edited'} by ${edit.editor}, ${instant(edit.at)}`),
    el('pre', edit.body));
  return el('article.comment',
    el('header', el('b', author), kind?.startsWith('review') && el('span.chip', kind.replace('_', ' ')),
      el('span.faint', [note, instant(created_at)].filter(Boolean).join(' · '))),
    body ? el('p.prose', body) : el('p.prose.faint', 'No text.'),
    edits?.length > 0 && fold(`Edit history: ${plural(edits.length, 'version')}`, () => el('ol.versions', edits.map(version))));
}

function checksView(title, checks) {
  const tone = ({ conclusion }) => {
    if (conclusion === 'success') return 'pass';
    return [null, undefined, 'pending', 'neutral', 'skipped'].includes(conclusion) ? 'skip' : 'fail';
  };
  const row = (check) => el('li.line',
    badge(tone(check), check.conclusion ?? check.status), el('b', check.name), el('span.faint', check.summary));
  return checks?.length > 0 && el('div.checks', el('h4', title), el('ul.plain', checks.map(row)));
}
