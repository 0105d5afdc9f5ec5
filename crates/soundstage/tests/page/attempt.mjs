import assert from 'node:assert/strict';
import { region, report, shows, withPage } from './browser.mjs';

await withPage({}, async (page) => {
  await page.goto(report);
  await region(page, 'Cases').getByRole('link').click();

  const failure = region(page, 'Failure');
  await shows(failure.locator('.panes > :first-child'), 'Expected', '"true"');
  await shows(failure.locator('.panes > :last-child'), 'Seen', 'false');
  await shows(failure.locator('mark'), "expect: {equals: 'true'}");

  const lane = (name) => page.locator(`.lane[data-lane=${name}]`);
  assert.deepEqual(await page.locator('.lane > b').allInnerTexts(), ['Steps', 'Agent', 'GitHub', 'Webhooks', 'Workflows', 'Services']);
  await shows(lane('agent'), 'messages', 'tools');
  await shows(lane('github'), 'cody[bot]', 'octocat');
  await shows(lane('workflow'), 'ci.yml');

  // The lanes share an axis: the call that a step made lies within that step.
  const call = lane('github').locator('.mark[title*=git-receive-pack]');
  const [inner, outer] = [await call.boundingBox(), await lane('step').getByTitle('The agent opens a pull request').boundingBox()];
  assert.ok(inner.x > outer.x && inner.x < outer.x + outer.width, JSON.stringify([inner, outer]));

  const selected = region(page, 'Selected event');
  await shows(selected, 'The pull request is a draft');
  await page.getByRole('listbox').press('ArrowLeft');
  await shows(selected, 'The bot says that it is done');
  await page.keyboard.press('+');
  assert.ok(await page.locator('.chart').evaluate((chart) => chart.scrollWidth > chart.clientWidth), 'it zooms');
  await lane('webhook').locator('.mark[title*=pull_request]').first().click();
  await page.reload();
  await shows(selected, 'Webhooks', 'pull_request');

  const heard = page.getByRole('option', { name: 'heard pull_request' });
  assert.equal(await heard.count(), 1);
  await page.getByRole('checkbox', { name: 'Services' }).uncheck();
  assert.equal(await heard.count(), 0);

  const ending = region(page, 'GitHub as it ended');
  assert.doesNotMatch(await ending.innerText(), /Status: running/);
  await ending.getByText('Edit history: 2 versions').press('Enter');
  await ending.locator('.versions').waitFor();
  assert.deepEqual(await ending.locator('.versions pre').allInnerTexts(), ['Status: running', 'Status: done']);
  await shows(ending.locator('del'), '2', '-  return null;');
  await shows(ending.locator('ins'), '2', '+  return toCsv(rows);');
  await shows(ending.locator('.checks'), 'success', 'test');
});
