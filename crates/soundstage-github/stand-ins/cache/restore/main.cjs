// @ts-check
const { restore } = require('../cache.cjs');
const { output, required, run } = require('../step.cjs');

run(async () => {
  output('cache-primary-key', required('key'));
  const found = await restore();
  if (found) output('cache-matched-key', found);
});
