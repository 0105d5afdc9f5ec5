// For the benchmark: opens a report, and prints how many milliseconds that took.
import { region, report, withPage } from './browser.mjs';

let opening;
await withPage({}, async (page) => {
  await page.goto(report);
  opening = await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))));
  await region(page, 'Summary').getByText('of 1,000 cases').waitFor();
});
console.log(opening);
