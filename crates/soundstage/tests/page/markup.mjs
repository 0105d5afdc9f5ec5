import assert from 'node:assert/strict';
import { region, report, rewrite, shows, unfold, withPage } from './browser.mjs';

const EVIL = '</script><script>window.ran=1</script><img src=stolen onerror=window.ran=1>';
const evil = (...places) => places.map((place) => `${place} ${EVIL}`);

async function nothingRan(page) {
  assert.equal(await page.locator('main :is(script, img, svg, [onerror], [onload], a:not([href^="#"]))').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
}

// The policy is a second line of defence, so the page must be safe without it.
for (const bypassCSP of [false, true]) {
  await withPage({ bypassCSP }, async (page) => {
    await page.goto(report);
    await shows(region(page, 'Cases'), ...evil('case', 'level'));
    await shows(region(page, 'By agent and level'), ...evil('case', 'level'));
    await nothingRan(page);

    await region(page, 'Cases').getByRole('link').click();
    await shows(region(page, 'Failure'), ...evil('wanted', 'seen'), '# source <img src=stolen');
    await unfold(page);
    await shows(page.locator('.title'), ...evil('case', 'tag'));
    await shows(region(page, 'GitHub as it ended'), ...evil('title', 'body', 'draft', 'comment', 'pull', '+diff'), '[link](javascript:');
    let told = '';
    for (const event of await page.getByRole('option').all()) {
      await event.click();
      told += await region(page, 'Selected event').innerText();
      await nothingRan(page);
    }
    for (const part of [...evil('step', 'message', 'log'), '‹U+202E›gnp.exe']) assert.ok(told.includes(part), `no ${part} in: ${told}`);
    assert.doesNotMatch(told, /[\x1b\u202e]/);

    await page.goto(`${report}#case=${encodeURIComponent(EVIL)}&agent=${encodeURIComponent(EVIL)}`);
    await page.getByText(`This report has no case ${EVIL}`).waitFor();
    await nothingRan(page);
  });
}

// Forged evidence may have an object where text belongs.
rewrite('case-0-attempt-1', ({ ending }) => (ending.repos[0].issues[0].title = { onload: 'window.ran=1' }));
await withPage({ bypassCSP: true }, async (page) => {
  await page.goto(report);
  await region(page, 'Cases').getByRole('link').click();
  await page.getByRole('heading', { name: 'These results cannot be shown' }).waitFor();
  await nothingRan(page);
});

// And the policy is in force.
await withPage({}, async (page) => {
  await page.goto(report);
  page.removeAllListeners('console');
  await assert.rejects(page.evaluate(() => void (document.body.innerHTML = '<b>markup</b>')), /TrustedHTML/);
});
