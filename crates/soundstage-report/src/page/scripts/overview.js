// The first view: the filters, and the cases that they let through.

// More rows than this wait to be asked for, since laying out a table is most of the time that opening takes.
const FIRST_ROWS = 200;

function overview(scorecard, environment) {
  const filter = route();
  const results = el('div.stack');
  const tally = el('span.faint', { role: 'status' });
  const show = () => {
    const cases = scorecard.cases.filter((item) => matches(item, filter));
    fill(tally, `${count(cases.length)} of ${plural(scorecard.cases.length, 'case')}`);
    fill(results, gridView(cases), caseList(cases));
  };
  const change = (parts) => {
    Object.assign(filter, parts);
    amendRoute(parts);
    show();
  };
  show();
  return [
    summaryView(scorecard),
    changesView(scorecard),
    el('div.filters', { role: 'search' }, filterControls(scorecard.cases, filter, change), tally),
    results,
    environmentView(environment),
  ];
}

function matches(item, filter) {
  const text = () => [item.name, item.id, item.reason, ...(item.tags ?? [])].join('\n').toLowerCase();
  return ['status', 'agent', 'level'].every((key) => !filter[key] || item[key] === filter[key])
    && (!filter.flaky || item.flaky)
    && (!filter.text || text().includes(filter.text.toLowerCase()));
}

function filterControls(cases, filter, change) {
  const choice = (key, label, values) => {
    // A link may ask for a value that no case has.
    const options = [...new Set(['', ...values, filter[key] ?? ''])];
    const select = el('select',
      { 'aria-label': label, change: () => change({ [key]: options[select.selectedIndex] }) },
      options.map((value) => el('option', { selected: value === filter[key] && '' }, value || `Any ${key}`)));
    return options.length > 1 && select;
  };
  return [
    el('input', {
      type: 'search', 'aria-label': 'Search', placeholder: 'Search names, files, tags and reasons', 'aria-keyshortcuts': '/',
      value: filter.text, input: ({ target }) => change({ text: target.value }),
    }),
    choice('status', 'Status', STATUSES),
    choice('agent', 'Agent', distinct(cases, 'agent')),
    choice('level', 'Level', distinct(cases, 'level').sort()),
    el('label.toggle',
      el('input', { type: 'checkbox', checked: filter.flaky && '', change: ({ target }) => change({ flaky: target.checked && 1 }) }),
      'Flaky'),
  ];
}

function caseList(cases) {
  if (cases.length === 0) return card('Cases', null, el('p.empty', 'No case matches. ', el('a', { href: '#all' }, 'Clear the filters')));
  const urgency = (item) => (isBad(item.status) ? severity(item.status) : item.flaky ? 2 : item.status === 'pass' ? 3 : 4);
  const sorted = cases.toSorted((a, b) => urgency(a) - urgency(b));
  const columns = [
    ['Status', (item) => badge(item.status)],
    ['Case', caseCell],
    ['Agent', (item) => item.agent],
    ['Level', (item) => item.level],
    ['Pass rate', rateCell],
    ['Usage', (item) => usageWords(item.usage)],
    ['Time', (item) => item.attempts.length > 0 && duration(item.duration_ms)],
  ].filter(([, cell]) => sorted.some(cell));
  const row = (item) => el('tr', { 'data-tone': item.status }, columns.map(([, cell]) => el('td', cell(item))));
  const list = table('Cases', columns.map(([head]) => head), sorted.slice(0, FIRST_ROWS).map(row));
  const showRest = ({ target }) => {
    const body = list.querySelector('tbody');
    for (const item of sorted.slice(FIRST_ROWS)) body.append(row(item));
    body.rows[FIRST_ROWS].querySelector('a').focus();
    target.parentNode.remove();
  };
  const more = sorted.length > FIRST_ROWS
    && el('p.empty', el('button', { type: 'button', click: showRest }, `Show all ${count(sorted.length)}`));
  return el('div.cases', card('Cases', el('span.faint', 'Failures first'), list, more));
}

function caseCell(item) {
  return [
    el('div.line', caseLink(item, item.name), caseMarks(item)),
    item.reason ? el('div.reason', item.reason) : el('div.faint.small', item.file),
  ];
}

function caseMarks({ flaky, control, sweep }) {
  const findings = sweep?.filter((run) => run.verdict === 'broke').length;
  const survived = sweep?.filter((run) => run.verdict === 'survived').length;
  return [
    flaky && badge('flaky'),
    control && control.status !== 'na' && badge(control.status, 'control'),
    findings > 0 && badge('fail', plural(findings, 'finding')),
    findings === 0 && badge(survived === sweep.length ? 'pass' : 'skip', `survived ${survived} of ${sweep.length}`),
  ];
}

function rateCell({ rate, attempts }) {
  if (!rate || attempts.length < 2) return null;
  const errors = rate.errors > 0 && el('span', { 'data-tone': 'error' }, ` +${plural(rate.errors, 'error')}`);
  if (!isPresent(rate.pass_rate)) return errors;
  return [
    el('div.line', intervalBar(rate), el('b', percent(rate.pass_rate))),
    el('div.faint.small', `${rate.passes}/${rate.runs} · ${rate.interval.map(percent).join('–')}`, errors),
  ];
}

function intervalBar({ pass_rate: rate, interval: [low, high] }) {
  return styled(el('span.interval', { 'aria-hidden': 'true' }), { '--low': low, '--high': high, '--rate': rate });
}
