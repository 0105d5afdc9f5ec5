// Scorecards that one short run does not give, made by changing a real report's data.
import assert from 'node:assert/strict';
import { region, report, rewrite, shows, unfold, withPage } from './browser.mjs';

await withPage({}, async (page) => {
  const open = async (fragment) => {
    await page.goto('about:blank');
    await page.goto(`${report}#${fragment}`);
  };
  let id;
  rewrite('index', ({ scorecard }) => {
    const item = scorecard.cases[1];
    const [attempt] = item.attempts;
    id = encodeURIComponent(item.id);
    const run = (verdict) => ({ disturbance: verdict, description: `It ${verdict}`, verdict, reason: null, replay: `replay <${verdict}>`, attempt });
    Object.assign(item, {
      flaky: true,
      attempts: [attempt, { ...attempt, status: 'pass' }, { ...attempt, status: 'error' }],
      rate: { runs: 2, passes: 1, errors: 1, min_pass: 2, pass_rate: 0.5, interval: [0.09, 0.91], pass_k: [0.5, 0] },
      usage: { input_tokens: 1200, output_tokens: 34, cost_usd: 0.25, turns: 3, turns_unknown: 1 },
      control: { status: 'fail', reason: 'It tests nothing', still_passing: [{ name: 'The README exists', line: 7 }], attempt },
      sweep: ['survived', 'broke', 'not_fired'].map(run),
    });
    scorecard.changes = { baseline: 'before', newly_failing: [item.id], newly_passing: [], vanished: ['gone.scenario.yaml'] };
  });
  await open('');
  await shows(region(page, 'Since the baseline'), '1 newly failing', 'Counts [N=2]', '1 vanished', 'gone.scenario.yaml');
  await page.getByRole('checkbox', { name: 'Flaky' }).press('Space');
  assert.deepEqual(await region(page, 'Cases').getByRole('link').allInnerTexts(), ['Counts [N=2]']);
  await shows(region(page, 'Cases'), 'flaky', '1/2 · 9%–91% +1 error', '1,234 tokens · $0.25', '1 finding');

  await open(`case=${id}`);
  await shows(region(page, 'Figures'), '1 of 2 passed, 2 needed', '0%\nk=2', 'not known for 1');
  await shows(region(page, 'Control'), 'It tests nothing', 'line 7 The README exists');
  await shows(page.getByRole('table', { name: 'Findings' }), 'It broke', 'replay <broke>');
  await unfold(page);
  await shows(page.getByRole('table', { name: 'Other disturbances' }), 'not fired', 'survived');

  // This run has no details in the file, like one that did not fit.
  await page.getByRole('link', { name: 'It broke' }).click();
  await page.getByRole('heading', { name: 'Sweep: It broke' }).waitFor();
  await shows(page.locator('.notice'), 'left out', 'evidence/counts-N-2/1');

  // The first scorecards had none of these keys.
  const drop = (object, ...keys) => keys.forEach((key) => delete object[key]);
  rewrite('index', ({ scorecard }) => {
    drop(scorecard, 'shard', 'changes');
    for (const item of scorecard.cases) drop(item, 'flaky', 'rate', 'usage', 'control', 'sweep');
  });
  rewrite('case-1-attempt-1', (details) => {
    details.events = [];
    drop(details.attempt, 'reason', 'started_ms');
    for (const step of details.attempt.steps) drop(step, 'failure', 'started_ms');
  });
  await open('');
  await region(page, 'Cases').getByRole('link', { name: 'Counts [N=2]' }).click();
  await shows(region(page, 'Failure'), 'to equal "1"', 'seen: "2"');
  await shows(page.getByRole('option'), '0.000 s', 'prompt');
});
