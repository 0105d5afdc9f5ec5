// One attempt: what failed, the timeline, and how GitHub ended.

function attemptView(brief, id) {
  // While the file loads, the last element may be only half there.
  if (document.readyState === 'loading') return el('p.empty', 'Loading…');
  const details = readData(id);
  if (!details) {
    return [
      brief.reason && el('div.reason', { 'data-tone': brief.status }, brief.reason),
      el('p.notice', 'This run’s details were left out to keep the report small. Its steps are in scorecard.json',
        brief.evidence && [', and its evidence is in ', el('code', brief.evidence)], '.'),
    ];
  }
  const { attempt, events, ending, notes } = details;
  const failed = attempt.steps.filter((step) => isBad(step.status));
  // Under a disturbance steps may fail, and it is an invariant that decides.
  const foremost = new Set([failed[0], failed.find((step) => step.section === 'invariants')].filter(Boolean));
  const others = failed.filter((step) => !foremost.has(step));
  const unexplained = attempt.reason && !failed.some((step) => step.message === attempt.reason);
  return [
    notes.map((note) => el('p.notice', note)),
    unexplained && el('div.reason', { 'data-tone': attempt.status }, attempt.reason),
    [...foremost].map(failureView),
    others.length > 0 && el('section.card', fold(plural(others.length, 'more failed step'), () => others.map(failureView))),
    timelineView(eventsOf(attempt, events)),
    endingView(ending),
    tokensView(attempt.tokens ?? []),
    facts([
      ['Evidence', attempt.evidence && el('code', attempt.evidence)],
      ['Kept state', attempt.kept && el('code', attempt.kept)],
      ['Not implemented', attempt.unimplemented?.join('\n')],
    ]),
  ];
}

function failureView(step) {
  const { failure } = step;
  const pane = (title, content) => el('div', el('h3', title), content);
  const text = (value) => el('pre', { tabindex: 0 }, value);
  const expected = /^expected (.*)/s.exec(failure?.expected)?.[1];
  const line = failure?.line ?? step.line;
  const source = (failure?.source ?? []).map((row) =>
    el(row.line === line ? 'mark.row' : 'span.row', el('span.number', row.line), el('span', row.text)));
  return el('section.card.failure', { 'aria-label': 'Failure', 'data-tone': step.status },
    el('header', el('h2', stepName(step)), badge(step.status, step.kind?.replace('_', ' ') ?? step.status)),
    el('div.panes',
      expected ? pane('Expected', text(expected)) : pane('What went wrong', text(failure?.expected ?? step.message)),
      isPresent(failure?.seen) && pane('Seen', text(failure.seen))),
    el('div.source', el('code.faint', failure?.file ? `${failure.file}:${line}` : `line ${line}`),
      source.length > 0 && el('pre', source)));
}

function tokensView(tokens) {
  const levels = (permissions) => Object.entries(permissions ?? {}).map(([name, level]) => el('span.chip', `${name}: ${level}`));
  const row = (token) => el('tr',
    el('th', { scope: 'row' }, `${token.actor} · ${token.id}`),
    [token.granted, token.used, token.denied].map((permissions) => el('td', el('div.line', levels(permissions)))));
  const content = () => table('Installation tokens', ['Token', 'Granted', 'Used', 'Denied'], tokens.map(row));
  return tokens.length > 0 && el('section.card', fold(plural(tokens.length, 'installation token'), content));
}
