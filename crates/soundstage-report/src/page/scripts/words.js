// How statuses and numbers are spelt.

// Worst first.
const STATUSES = ['fail', 'error', 'skip', 'pass', 'na'];
const STATUS_WORDS = { fail: 'failed', error: 'error', skip: 'skipped', pass: 'passed', na: 'not applicable' };

const severity = (status) => STATUSES.indexOf(status);
const isBad = (status) => status === 'fail' || status === 'error';
const count = (number) => Number(number).toLocaleString('en');
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

// Only a certainty is 100%.
const percent = (share) => `${Math.min(share < 1 - 1e-9 ? 99 : 100, Math.round(share * 100))}%`;

// The tone gives a sign as well as a colour.
function badge(tone, text = tone === 'na' ? 'n/a' : tone) {
  return el('span.badge', { 'data-tone': tone }, text);
}

function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(2))} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

// A reason without what was seen, which is long, and is shown with the run that saw it.
const gist = (reason) => reason.split('\nseen:')[0];

const instant = (text) => String(text ?? '').replace('T', ' ').replace(/(\.\d+)?Z$/, ' UTC');

const cost = (usd) => `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`;

// A usage that no turn reported is unknown, not zero.
const isKnown = (usage) => Boolean(usage) && usage.input_tokens + usage.output_tokens > 0;

function usageWords(usage) {
  if (!isKnown(usage)) return null;
  const tokens = plural(usage.input_tokens + usage.output_tokens, 'token');
  return isPresent(usage.cost_usd) ? `${tokens} · ${cost(usage.cost_usd)}` : tokens;
}
