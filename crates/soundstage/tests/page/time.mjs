// For the benchmark: opens a report, and prints how many of this process's milliseconds were spent on anything else.
import { region, report, withPage } from './browser.mjs';

let opening;
await withPage({}, async (page) => {
  await page.goto(report);
  opening = await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))));
  await region(page, 'Summary').getByText('of 1,000 cases').waitFor();
});
process.on('exit', () => console.log(Math.round(performance.now() - opening)));
