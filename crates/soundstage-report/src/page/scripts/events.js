// Puts an attempt's steps and its other events on one clock.

const LANES = new Map([
  ['step', 'Steps'],
  ['agent', 'Agent'],
  ['github', 'GitHub'],
  ['webhook', 'Webhooks'],
  ['workflow', 'Workflows'],
  ['service', 'Services'],
]);

function stepName({ section, phases, name }) {
  return [...(section === 'steps' ? [] : [section]), ...phases, name].join(' › ');
}

function stepEvent(step, time) {
  const judged = (step.judged ?? []).map(({ status, criterion, reasoning }) => `judge, ${status}: ${criterion}\n${reasoning}`);
  return {
    lane: 'step', track: step.section, title: step.name, time_ms: time, duration_ms: step.duration_ms, bad: isBad(step.status),
    detail: [step.message, step.shown, ...judged].filter(Boolean).join('\n\n'),
    step,
  };
}

// A span for each outermost phase, which stands for its first step.
function phasesOf(events) {
  const phases = [];
  let open = null;
  for (const event of events.filter(({ step }) => step)) {
    const [title] = event.step.phases;
    if (title === undefined) open = null;
    else if (open?.title !== title) phases.push(open = { lane: 'step', track: 'phases', title, at: event.at, first: event });
    if (open) open.duration_ms = event.at + event.duration_ms - open.at;
  }
  return phases;
}

// In order of time. Each gets `at`, its milliseconds from the first, and `number`, its place from 1.
function eventsOf(attempt, others) {
  const known = others.filter((event) => LANES.has(event?.lane) && Number.isFinite(event.time_ms));
  // An older scorecard has no instants, so its steps are laid end to end.
  let next = attempt.started_ms || known[0]?.time_ms || 0;
  const steps = attempt.steps.map((step) => {
    const time = step.started_ms || next;
    next = time + step.duration_ms;
    return stepEvent(step, time);
  });
  const events = [...steps, ...known].sort((a, b) => a.time_ms - b.time_ms);
  const start = events[0]?.time_ms;
  return events.map((event, index) => ({ ...event, duration_ms: event.duration_ms ?? 0, at: event.time_ms - start, number: index + 1 }));
}
