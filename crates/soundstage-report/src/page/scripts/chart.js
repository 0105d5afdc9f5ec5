// Draws the lanes. It is for the eye and the pointer; the list beside it has the same events for the keyboard.

const MAX_ROWS = 4;
const MAX_ZOOM = 64;

function chartOf(events, select) {
  const span = events.reduce((end, event) => Math.max(end, event.at + event.duration_ms), 1);
  const placed = (node, { at, duration_ms }) => styled(node, { '--at': at / span, '--length': duration_ms / span });
  const marks = new Map();
  const mark = (event, row) => {
    const attributes = { title: event.title, 'data-bad': event.bad && '', 'data-phase': event.first && '', click: () => select(event.first ?? event) };
    const node = el('i.mark', attributes, event.duration_ms > span / 500 && el('span', event.title));
    marks.set(event, node);
    return styled(placed(node, event), { '--row': row });
  };
  const track = ([name, own]) => {
    const rows = packed(own);
    const strip = styled(el('div.strip', own.map((event, index) => mark(event, rows[index]))), { '--rows': new Set(rows).size });
    return el('div.track', el('div.name', el('span.clip', { title: name }, name)), strip);
  };
  const byLane = Map.groupBy([...phasesOf(events), ...events], (event) => event.lane);
  const lanes = [...LANES].filter(([lane]) => byLane.has(lane)).map(([lane, title]) =>
    el('div.lane', { 'data-lane': lane }, el('b', title), el('div', [...Map.groupBy(byLane.get(lane), (event) => event.track)].map(track))));
  const [axis, cursor] = [el('div.axis'), el('i.cursor')];
  const canvas = el('div.canvas', el('div.overlay', axis, cursor), lanes);
  const node = el('div.chart', { 'aria-hidden': 'true', tabindex: -1 }, canvas);
  let [zoom, current] = [1, null];

  // Scrolls the chart alone, and only if the mark is out of sight.
  const reveal = () => {
    const [box, frame] = [current.getBoundingClientRect(), node.getBoundingClientRect()];
    const left = frame.left + axis.parentNode.offsetLeft;
    if (box.left < left || box.left > frame.right - 20) node.scrollLeft += box.left - (left + frame.right) / 2;
    if (box.top < frame.top || box.bottom > frame.bottom) node.scrollTop += box.top - (frame.top + frame.bottom) / 2;
  };
  const zoomBy = (factor) => {
    zoom = Math.min(MAX_ZOOM, Math.max(1, zoom * factor));
    styled(canvas, { '--zoom': zoom });
    fill(axis, ticks(span, zoom).map((at) => placed(el('span', duration(at)), { at, duration_ms: 0 })));
    if (current) reveal();
  };
  const point = (event) => {
    current?.classList.remove('current');
    current = marks.get(event);
    current.classList.add('current');
    placed(cursor, event);
    if (node.isConnected) reveal();
  };
  zoomBy(1);
  return { node, point, zoomBy };
}

// A row for each event, so that those which overlap can all be seen. Times are rounded, hence the slack.
function packed(events) {
  const ends = [];
  return events.map(({ at, duration_ms }) => {
    const free = ends.findIndex((end) => end <= at + 2);
    const row = free >= 0 ? free : Math.min(ends.length, MAX_ROWS - 1);
    ends[row] = Math.max(ends[row] ?? 0, at + duration_ms);
    return row;
  });
}

// Round times, about eight to a screen.
function ticks(span, zoom) {
  const rough = Math.max(1, span / zoom / 9);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((size) => size >= rough);
  return Array.from({ length: Math.ceil(span * (1 - 0.04 / zoom) / step) }, (_, index) => index * step);
}
