// @ts-check
const { save } = require('./cache.cjs');
const { required, run, say } = require('./step.cjs');

// That file is the log of the step that restored.
delete process.env.SOUNDSTAGE_STEP_LOG;

run(async () => {
  const key = process.env.STATE_key || required('key');
  if (key === process.env.STATE_found) say(`Cache hit occurred on the primary key ${key}, not saving cache.`);
  else await save(key);
});
