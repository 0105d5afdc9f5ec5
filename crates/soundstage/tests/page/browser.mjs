// Opens the report that the first argument names, in the Chromium of `scripts/install-tools`.
import assert from 'node:assert/strict';
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const tools = new URL('../../../../.tools/', import.meta.url);
const { chromium } = createRequire(new URL('npm/', tools))('playwright-core');

export const report = pathToFileURL(process.argv[2]).href;

// Hands `use` a blank page, then fails if it had an error, opened a dialog or asked for anything but the report.
export async function withPage(options, use) {
  const browser = await chromium.launch({ executablePath: realpathSync(new URL('bin/chromium', tools)) });
  try {
    const page = await browser.newPage({ offline: true, ...options });
    const mishaps = [];
    page.on('pageerror', (error) => mishaps.push(error.message));
    page.on('console', (message) => message.type() === 'error' && mishaps.push(message.text()));
    page.on('request', (request) => request.url().startsWith(report) || mishaps.push(request.url()));
    page.on('dialog', (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
    await use(page);
    assert.deepEqual(mishaps, []);
  } finally {
    await browser.close();
  }
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });

export async function shows(locator, ...parts) {
  const text = await locator.innerText();
  for (const part of parts) assert.ok(text.includes(part), `no ${part} in: ${text}`);
}

// Opens every disclosure, also those that opening another makes.
export async function unfold(page) {
  const closed = page.locator('details:not([open]) > summary');
  while (await closed.count()) {
    await closed.first().click();
    await page.waitForFunction(() => !document.querySelector('details[open]:not(:has(> .folded))'));
  }
}

// Rewrites the JSON of one of the report's data elements.
export function rewrite(id, change) {
  const file = new URL(report);
  const element = new RegExp(`^(<script [^>]* id="${id}">)(.*)(</script>)$`, 'm');
  const replace = (_, start, json, end) => {
    const data = JSON.parse(json);
    change(data);
    return start + JSON.stringify(data).replaceAll('<', '\\u003c') + end;
  };
  writeFileSync(file, readFileSync(file, 'utf8').replace(element, replace));
}
