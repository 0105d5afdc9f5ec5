// One case: its figures, its control and sweep, and the run that is open.

// The keys name a run in the URL, and the element that holds its details.
function runsOf({ attempts, control, sweep }) {
  return [
    ...attempts.map((attempt, index) => ({ key: `attempt-${index + 1}`, title: `Attempt ${index + 1}`, attempt })),
    { key: 'control', title: 'Control run', attempt: control?.attempt },
    ...(sweep ?? []).map((run, index) => ({ key: sweepKey(index), title: `Sweep: ${run.description}`, attempt: run.attempt })),
  ].filter((run) => run.attempt);
}

function caseView(item, place, back) {
  const runs = runsOf(item);
  const attempts = runs.slice(0, item.attempts.length);
  // A control run is meant to fail, so it is never the one that went wrong.
  const wrong = runs.find((run) => run.key !== 'control' && isBad(run.attempt.status));
  const open = runs.find((run) => run.key === route().run) ?? wrong ?? runs[0];
  const labels = [open && duration(item.duration_ms), item.agent && `agent ${item.agent}`, item.level && `level ${item.level}`, ...(item.tags ?? [])];
  // The open attempt tells its own failure in full.
  const told = attempts.includes(open) && isBad(open.attempt.status) && item.attempts.length === 1;
  return [
    el('section.title',
      el('a.small', { href: back }, '← All cases'),
      el('div.line', badge(item.status), el('h1', { tabindex: -1 }, item.name), item.flaky && badge('flaky')),
      el('div.line', el('code.faint', item.id), labels.filter(Boolean).map((label) => el('span.chip', label))),
      item.reason && !told && el('div.reason', { 'data-tone': item.status }, gist(item.reason))),
    figuresView(item),
    controlView(item),
    sweepView(item),
    runs.length > 1 && el('div.run',
      el('h2', { id: 'run', tabindex: -1 }, open.title),
      badge(open.attempt.status),
      el('span.faint', duration(open.attempt.duration_ms)),
      attemptPicker(item, attempts, open)),
    open && attemptView(open.attempt, `case-${place}-${open.key}`),
  ];
}

function attemptPicker(item, attempts, open) {
  return el('nav.picker', { 'aria-label': 'Attempts' }, attempts.map((run, index) => el('a', {
    href: address({ case: item.id, run: run.key }),
    'aria-label': `${run.title}: ${run.attempt.status}`,
    'aria-current': run === open && 'true',
  }, badge(run.attempt.status, index + 1))));
}

function figuresView({ rate, usage, attempts }) {
  const figure = (title, value, ...notes) => el('div.card', el('h2', title), el('div.line', value), el('p.faint.small', notes));
  const repeated = rate && attempts.length > 1;
  const figures = [
    repeated && isPresent(rate.pass_rate) && figure('Pass rate', [el('b', percent(rate.pass_rate)), intervalBar(rate)],
      `${rate.passes} of ${rate.runs} passed, ${rate.min_pass} needed. 95% interval: ${rate.interval.map(percent).join('–')}`),
    repeated && rate.pass_k?.length > 0 && figure('pass^k', passKBars(rate.pass_k), 'The chance that k attempts all pass'),
    repeated && figure('Errors', el('b', count(rate.errors)), 'Left out of the rate'),
    isKnown(usage) && figure('Usage', el('b', usageWords(usage)),
      `${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out, ${plural(usage.turns, 'turn')}`,
      usage.turns_unknown > 0 && `; not known for ${usage.turns_unknown}`),
  ];
  return figures.some(Boolean) && el('section.figures', { 'aria-label': 'Figures' }, figures);
}

// The first few values of k, and the last.
function passKBars(chances) {
  const shown = [...chances.entries()].filter(([index]) => index < 5 || index === chances.length - 1);
  return el('ol.chances', shown.map(([index, chance]) =>
    styled(el('li', el('span', percent(chance)), el('small', `k=${index + 1}`)), { '--chance': chance })));
}
