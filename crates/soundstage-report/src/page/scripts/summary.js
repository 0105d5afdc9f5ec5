// The head of the first view: the counts, what changed since a baseline, and what the run ran on.

function summaryView(scorecard) {
  const { cases, shard } = scorecard;
  const counts = STATUSES.map((status) => [status, cases.filter((item) => item.status === status).length]);
  const present = counts.filter(([, number]) => number > 0);
  const flaky = cases.filter((item) => item.flaky).length;
  const tile = (tone, number, word, filter) =>
    el('a.tile', { href: address(filter), 'data-tone': number > 0 ? tone : 'na' }, el('b', count(number)), word);
  const shown = counts.filter(([status, number]) => number > 0 || status === 'fail' || status === 'pass');
  const notes = [
    plural(cases.length, 'case'),
    shard && `shard ${shard.index} of ${shard.of}`,
    scorecard.model && `model: ${scorecard.model}`,
    usageWords(totalUsage(cases)),
  ];
  return el('section.summary', { 'aria-label': 'Summary' },
    el('div', el('h1', { tabindex: -1 }, headline(Object.fromEntries(counts), cases.length)),
      el('p.faint', notes.filter(Boolean).join(' · '))),
    el('div.tiles',
      shown.map(([status, number]) => tile(status, number, STATUS_WORDS[status], { status })),
      flaky > 0 && tile('flaky', flaky, 'flaky', { flaky: 1 })),
    el('div.shares', { 'aria-hidden': 'true' },
      present.map(([status, number]) => styled(el('i', { 'data-tone': status }), { 'flex-grow': number }))),
    scorecard.interrupted && el('p.notice', `${scorecard.interrupted} interrupted this run.`),
    scorecard.missing_shards?.length > 0 && el('p.notice', `Missing shards: ${scorecard.missing_shards.join(', ')}.`),
    scorecard.no_judge && el('p.notice', 'No judge was asked, so the other checks decided.'));
}

function headline({ fail, error, pass }, total) {
  if (fail > 0) return `${count(fail)} of ${plural(total, 'case')} failed`;
  if (error > 0) return `${count(error)} of ${plural(total, 'case')} could not be judged`;
  if (pass === 0) return 'No case ran';
  return pass === total && total > 1 ? `All ${count(total)} cases passed` : `${plural(pass, 'case')} passed`;
}

function totalUsage(cases) {
  const known = cases.map((item) => item.usage).filter(Boolean);
  const sum = (key) => known.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  const priced = known.some((usage) => isPresent(usage.cost_usd));
  return { input_tokens: sum('input_tokens'), output_tokens: sum('output_tokens'), cost_usd: priced ? sum('cost_usd') : null };
}

function changesView({ changes, cases }) {
  if (!changes) return null;
  const byId = new Map(cases.map((item) => [item.id, item]));
  const entry = (id) => el('li', byId.has(id) ? caseLink(byId.get(id), byId.get(id).name) : id);
  const column = (tone, title, ids) =>
    el('div', el('h3', badge(ids.length ? tone : 'na', `${count(ids.length)} ${title}`)), el('ul', ids.map(entry)));
  return card('Since the baseline', el('code.faint', changes.baseline),
    el('div.changes',
      column('fail', 'newly failing', changes.newly_failing),
      column('pass', 'newly passing', changes.newly_passing),
      changes.newly_skipped?.length > 0 && column('skip', 'newly skipped', changes.newly_skipped),
      column('error', 'vanished', changes.vanished)));
}

function environmentView(environment) {
  const spelt = (value) => value && typeof value === 'object'
    ? Object.entries(value).map(([name, version]) => `${name}: ${version ?? 'unknown'}`).join('\n')
    : isPresent(value) && String(value);
  const pairs = Object.entries(environment).filter(([key]) => key !== 'format' && key !== 'merged');
  const content = () => facts(pairs.map(([key, value]) => [key.replaceAll('_', ' '), spelt(value)]));
  return pairs.length > 0 && el('section.card', fold('Environment', content));
}
