// The table with a row for each scenario, in order of level, and a column for each agent.

const distinct = (cases, key) => [...new Set(cases.map((item) => item[key]).filter(isPresent))];

function gridView(cases) {
  const placed = cases.filter((item) => item.agent || item.level);
  if (placed.length === 0) return null;
  const agents = [...distinct(placed, 'agent'), ...(placed.some((item) => !item.agent) ? [null] : [])];
  const scenarios = [...Map.groupBy(placed, (item) => `${item.level}\n${item.file}`).values()];
  scenarios.sort(([a], [b]) => !a.level - !b.level || (a.level ?? '').localeCompare(b.level ?? '', 'en', { numeric: true }));
  const levelled = placed.some((item) => item.level);
  const rows = scenarios.map((own) => el('tr',
    levelled && el('td.level', own[0].level),
    el('th', { scope: 'row' }, scenarioName(own[0])),
    agents.map((agent) => el('td', gridCell(own.filter((item) => item.agent === agent))))));
  const heads = [...(levelled ? ['Level'] : []), 'Scenario', ...agents.map((agent) => agent ?? 'no agent')];
  return el('div.grid', card('By agent and level', null, table('Scenarios by agent', heads, rows)));
}

// The name without its matrix row.
function scenarioName({ name, vars }) {
  const cuts = Object.keys(vars ?? {}).map((key) => name.indexOf(` [${key}=`)).filter((cut) => cut >= 0);
  return name.slice(0, Math.min(name.length, ...cuts));
}

// The worst status. It leads to the case, or to the list of them if there are several.
function gridCell(cases) {
  if (cases.length === 0) return el('span.faint', '–');
  const [first] = cases;
  const worst = STATUSES.find((status) => cases.some((item) => item.status === status));
  const flaky = cases.some((item) => item.flaky) && badge('flaky');
  if (cases.length === 1) {
    const { rate } = first;
    return caseLink(first, badge(worst), rate?.runs > 1 && el('small', `${rate.passes}/${rate.runs}`), flaky);
  }
  const alike = cases.filter((item) => item.status === worst).length;
  const href = address({ agent: first.agent, level: first.level, text: first.file });
  return el('a', { href }, badge(worst), el('small', `${alike} of ${cases.length}`), flaky);
}
