// What a case's control and its sweep found.

const VERDICTS = [
  ['broke', 'fail', 'broke'],
  ['error', 'error', 'error'],
  ['not_fired', 'skip', 'not fired'],
  ['survived', 'pass', 'survived'],
];

function runLink(item, key, ...children) {
  return el('a', { href: address({ case: item.id, run: key }) }, children);
}

function controlView(item) {
  const { control } = item;
  if (!control) return null;
  const passing = control.still_passing ?? [];
  const verdict = control.reason ?? (control.status === 'pass' && 'A check fails when the agent and the services do nothing, as it should.');
  const list = () => el('ul.plain', passing.map(({ name, line }) => el('li', el('code.faint', `line ${line}`), ' ', name)));
  return card('Control', [badge(control.status), control.attempt && runLink(item, 'control', 'Open the control run')],
    verdict && el('p.prose', verdict),
    passing.length > 0 && fold(`${plural(passing.length, 'check')} still passed`, list, control.status !== 'pass'));
}

function sweepView(item) {
  if (!item.sweep) return null;
  const runs = item.sweep.map((run, index) => ({ ...run, key: sweepKey(index) }));
  const groups = VERDICTS.map(([verdict, tone, word]) => ({ tone, word, runs: runs.filter((run) => run.verdict === verdict) }));
  const rows = ({ tone, word, runs }) => runs.map((run) => el('tr', { 'data-tone': tone },
    el('td', badge(tone, word)),
    el('td',
      el('div.line', run.attempt ? runLink(item, run.key, run.description) : run.description, el('code.faint', run.disturbance)),
      run.reason && el('div.reason', gist(run.reason)),
      tone !== 'pass' && run.replay && command(run.replay))));
  const list = (label, some) => table(label, ['Verdict', 'Disturbance'], some.map(rows));
  const present = groups.filter((group) => group.runs.length > 0);
  const findings = present.filter((group) => isBad(group.tone));
  const rest = present.filter((group) => !isBad(group.tone));
  const tally = (group) => `${count(group.runs.length)} ${group.word}`;
  return el('div.sweep', card('Sweep', present.map((group) => badge(group.tone, tally(group))),
    runs.length === 0 && el('p.prose', 'There was no call to disturb.'),
    findings.length > 0 && list('Findings', findings),
    rest.length > 0 && fold(rest.map(tally).join(', '), () => list('Other disturbances', rest))));
}

function command(text) {
  const code = el('code', text);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    // What is copied is what is shown, so no hidden character reaches a terminal.
    const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
    fill(target, copied ? 'Copied' : 'Selected');
  };
  return el('div.command', code, el('button', { type: 'button', click: copy }, 'Copy'));
}
