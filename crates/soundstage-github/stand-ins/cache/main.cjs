// @ts-check
const { restore } = require('./cache.cjs');
const { keep, required, run } = require('./step.cjs');

run(async () => {
  // The key may hold a hash of files that later steps change.
  keep('GITHUB_STATE', 'key', required('key'));
  keep('GITHUB_STATE', 'found', (await restore()) ?? '');
});
