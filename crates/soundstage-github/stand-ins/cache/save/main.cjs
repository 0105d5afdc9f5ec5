// @ts-check
const { save } = require('../cache.cjs');
const { required, run } = require('../step.cjs');

run(async () => save(required('key')));
