// The timeline: the chart, the list of events in order, and the details of the one that is selected.

function timelineView(events) {
  if (events.length === 0) return null;
  const hidden = new Set();
  const details = el('div.details', { role: 'region', 'aria-label': 'Selected event', tabindex: 0 });
  const options = new Map(events.map((event) => [event, eventOption(event, () => choose(event))]));
  const list = el('div.events', { role: 'listbox', 'aria-label': 'Events', tabindex: 0, keydown: onKey }, [...options.values()]);
  const chart = chartOf(events, (event) => {
    choose(event);
    list.focus({ preventScroll: true });
  });
  let current = events[route().event - 1] ?? events.find((event) => event.step && event.bad) ?? events[0];

  function select(event) {
    options.get(current).ariaSelected = 'false';
    current = event;
    const option = options.get(event);
    option.ariaSelected = 'true';
    list.setAttribute('aria-activedescendant', option.id);
    chart.point(event);
    fill(details, eventDetails(event));
    const top = option.offsetTop - list.scrollTop;
    if (top < 0 || top + option.offsetHeight > list.clientHeight) list.scrollTop = option.offsetTop - list.clientHeight / 2;
  }

  function choose(event) {
    select(event);
    amendRoute({ event: event.number });
  }

  function onKey(press) {
    if (press.ctrlKey || press.metaKey || press.altKey) return;
    const shown = events.filter((event) => event === current || !hidden.has(event.lane));
    const alike = events.filter((event) => event.lane === current.lane && event.track === current.track);
    const move = (among, by) => choose(among[Math.min(among.length - 1, Math.max(0, among.indexOf(current) + by))]);
    const action = {
      ArrowDown: () => move(shown, 1),
      ArrowUp: () => move(shown, -1),
      PageDown: () => move(shown, 10),
      PageUp: () => move(shown, -10),
      End: () => move(shown, Infinity),
      Home: () => move(shown, -Infinity),
      ArrowRight: () => move(alike, 1),
      ArrowLeft: () => move(alike, -1),
      '+': () => chart.zoomBy(2),
      '-': () => chart.zoomBy(0.5),
    }[press.key];
    if (!action) return;
    press.preventDefault();
    action();
  }

  const toggle = ([lane, title]) => {
    const own = events.filter((event) => event.lane === lane);
    const change = ({ target }) => {
      if (target.checked) hidden.delete(lane);
      else hidden.add(lane);
      for (const event of own) options.get(event).hidden = !target.checked;
    };
    return own.length > 0 && el('label.toggle', { 'data-lane': lane },
      el('input', { type: 'checkbox', checked: '', change }), title, el('span.faint', count(own.length)));
  };
  const zoom = (label, sign, factor) => el('button', { type: 'button', 'aria-label': label, click: () => chart.zoomBy(factor) }, sign);
  // Scrolling to the event needs the list to be on the page.
  queueMicrotask(() => select(current));
  return el('div.timeline', card('Timeline', el('div.line', zoom('Zoom out', '−', 0.5), zoom('Zoom in', '+', 2)),
    chart.node,
    el('div.legend', { role: 'group', 'aria-label': 'Lanes in the list' }, [...LANES].map(toggle),
      el('span.faint', '↑ ↓ by time, ← → along a track')),
    el('div.split', list, details)));
}

function eventOption(event, click) {
  const attributes = { role: 'option', id: `event-${event.number}`, 'aria-selected': 'false', 'data-lane': event.lane, 'data-bad': event.bad && '', click };
  return el('div', attributes,
    el('span.when', `${(event.at / 1000).toFixed(3)} s`),
    el('span.kind', LANES.get(event.lane)),
    el('span.clip', event.bad && [badge('fail', event.step?.status ?? 'fail'), ' '], event.title));
}

function eventDetails({ lane, track, title, at, duration_ms, detail, step }) {
  return [
    el('div.line', { 'data-lane': lane }, el('span.kind', LANES.get(lane)), step ? badge(step.status) : el('span.faint', track)),
    el('h3', step ? stepName(step) : title),
    el('p.faint.small', [
      `at ${duration(at)}`,
      duration_ms > 0 && `took ${duration(duration_ms)}`,
      step && `line ${step.line}`,
      step?.evidence && `evidence in ${step.evidence}`,
    ].filter(Boolean).join(' · ')),
    detail ? el('pre', detail) : null,
  ];
}
