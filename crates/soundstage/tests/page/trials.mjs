import { region, report, shows, unfold, withPage } from './browser.mjs';

await withPage({}, async (page) => {
  const open = async (link, title) => {
    await link.click();
    await page.getByRole('heading', { name: title }).waitFor();
  };
  await page.goto(report);
  await shows(region(page, 'Cases'), 'control', 'findings');
  await open(region(page, 'Cases').getByRole('link'), 'Sweep: ');
  await open(page.getByRole('link', { name: 'Attempt 1' }), 'Attempt 1');
  await shows(region(page, 'GitHub as it ended'), 'Follow-up');

  await open(page.getByRole('link', { name: 'Open the control run' }), 'Control run');
  await shows(region(page, 'Failure'), 'The task is closed');
  await unfold(page);
  await shows(region(page, 'Control'), 'The repository is still there');

  const finding = page.getByRole('table', { name: 'Findings' }).getByRole('row', { name: '500' });
  await shows(finding, 'issues/create', 'soundstage run ');
  await open(finding.getByRole('link'), 'Sweep: ');
  await shows(region(page, 'Failure'), 'A closed task has a follow-up');
  await shows(page.getByRole('listbox'), 'POST /repos/acme/app/issues → 500');
});
