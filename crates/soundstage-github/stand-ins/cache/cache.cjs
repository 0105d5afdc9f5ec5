// @ts-check
// Restores and saves a cache. tar makes the archive, as in GitHub's action, so that modes, times and links are kept.
const { execFileSync } = require('node:child_process');
const crypto = require('node:crypto');
const path = require('node:path');
const { find } = require('./glob.cjs');
const { annotate, call, flag, lines, output, required, say, workspace } = require('./step.cjs');

/** A cache is found only by a step that names the same paths. */
function version() {
  required('path');
  return crypto.createHash('sha256').update(lines('path').join('|')).digest('hex');
}

/** @type {(args: string[], input: Buffer | string) => Buffer} */
const tar = (args, input) => execFileSync('tar', ['-P', ...args], { cwd: workspace, input, maxBuffer: Infinity, stdio: 'pipe' });

/** Gives the key of the cache that it found. */
async function restore() {
  const [keys, lookup] = [[required('key'), ...lines('restore-keys')], flag('lookup-only')];
  const { headers, body } = await call('/_runner/cache', { keys: keys.join('\n'), version: version(), lookup });
  if (!headers['x-cache-key']) {
    if (flag('fail-on-cache-miss')) throw new Error(`Failed to restore cache entry. Exiting as fail-on-cache-miss is set. Input key: ${keys[0]}`);
    return void say(`Cache not found for input keys: ${keys.join(', ')}`);
  }
  const found = decodeURIComponent(`${headers['x-cache-key']}`);
  if (!lookup) tar(['-xzf', '-'], body);
  say(`Cache ${lookup ? 'found and can be restored' : 'restored'} from key: ${found}`);
  output('cache-hit', found === keys[0]);
  return found;
}

/** As on GitHub, a cache that cannot be saved does not fail the job. @param {string} key */
async function save(key) {
  const query = { key, version: version() };
  const { found } = find(lines('path'), { files: false, hidden: true });
  if (!found.length) {
    return annotate('warning', 'Path Validation Error: Path(s) specified in the action for caching do(es) not exist, hence no cache is being saved.');
  }
  // Each job has its own workspace and HOME, but one lies at the same place from the other.
  const names = found.map((file) => `./${path.relative(workspace, file)}\0`).join('');
  await call('/_runner/cache', query, { body: tar(['-czf', '-', '--null', '-T', '-'], names) }).then(
    () => say(`Cache saved with key: ${key}`),
    (error) => annotate('warning', `Failed to save: ${error.message}`),
  );
}

module.exports = { restore, save };
