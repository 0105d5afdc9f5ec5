import assert from 'node:assert/strict';
import { region, report, shows, withPage } from './browser.mjs';

const [FAILS, COUNTS, GREETS, ABSENT] = ['Counts [N=2]', 'Counts [N=1]', 'Greets [AGENT=builtin]', 'Greets [AGENT=in-house]'];

await withPage({ colorScheme: 'light' }, async (page) => {
  const { keyboard } = page;
  const lists = async (...names) => assert.deepEqual(await region(page, 'Cases').getByRole('link').allInnerTexts(), names);
  const isFocused = (locator) => locator.evaluate((node) => node === document.activeElement);
  const tabTo = async (locator, key = 'Tab') => {
    for (let presses = 0; !(await isFocused(locator)); presses++) {
      assert.ok(presses < 40, `the keyboard does not reach ${locator}`);
      await keyboard.press(key);
    }
    assert.equal(await locator.evaluate((node) => getComputedStyle(node).outlineStyle), 'solid');
  };
  const choose = async (name, value) => {
    await tabTo(page.getByRole('combobox', { name }));
    await (value ? keyboard.type(value) : keyboard.press('Home'));
  };

  await page.goto(report);
  await shows(region(page, 'Summary'), '1 of 4 cases failed');
  const grid = await region(page, 'By agent and level').getByRole('row').allInnerTexts();
  assert.deepEqual(grid.map((row) => row.trim().replace(/\s+/g, ' ')),
    ['Level Scenario builtin in-house', 'L1 Greets pass n/a', 'L2 Counts fail 1 of 2 –']);
  await lists(FAILS, GREETS, COUNTS, ABSENT);

  await choose('Status', 'p');
  await lists(GREETS, COUNTS);
  await choose('Status', null);
  await choose('Agent', 'in-house');
  await lists(ABSENT);
  await choose('Agent', null);
  await choose('Level', 'L1');
  await lists(GREETS, ABSENT);
  await choose('Level', null);
  await keyboard.press('/');
  await keyboard.type('NUMBERS');
  await lists(FAILS, COUNTS);
  await page.reload();
  await lists(FAILS, COUNTS);

  const link = page.getByRole('link', { name: FAILS });
  await tabTo(link);
  await keyboard.press('Enter');
  assert.ok(await isFocused(page.getByRole('heading', { level: 1, name: FAILS })));
  await tabTo(page.getByRole('listbox'));
  await keyboard.press('End');
  await shows(region(page, 'Selected event'), 'Agent', 'messages');
  await keyboard.press('Escape');
  assert.ok(await isFocused(link), 'going back finds the same row');
  await lists(FAILS, COUNTS);

  const isDark = () => page.evaluate(() => {
    const { color, backgroundColor } = getComputedStyle(document.body);
    return Number(/\d+/.exec(backgroundColor)) < Number(/\d+/.exec(color));
  });
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.equal(await isDark(), true);
  await tabTo(page.getByRole('button', { name: 'Light theme' }), 'Shift+Tab');
  await keyboard.press('Enter');
  assert.equal(await isDark(), false);
});
