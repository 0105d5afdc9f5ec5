// @ts-check
const fs = require('node:fs');
const path = require('node:path');
const { find, holds } = require('./glob.cjs');
const { annotate, call, choice, flag, input, lines, output, required, run, say } = require('./step.cjs');

/** The folder that names in the artifact start from: the deepest that holds every place that was searched. */
function rootOf(/** @type {string[]} */ starts, /** @type {string[]} */ found) {
  let root = starts[0];
  while (found.includes(root) || !starts.every((start) => holds(root, start))) root = path.dirname(root);
  return root;
}

/** @param {Buffer} bytes */
function framed(bytes) {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return [length, bytes];
}

run(async () => {
  required('path');
  if (!flag('archive')) throw new Error("Soundstage's stand-in for actions/upload-artifact does not honour `archive: false`");
  if (!/^\d*$/.test(input('retention-days'))) throw new Error('Invalid retention-days');
  if (!/^\d?$/.test(input('compression-level'))) throw new Error('Invalid compression-level. Valid values are 0-9');
  const ifNone = choice('if-no-files-found', ['warn', 'error', 'ignore']);
  const { found, starts } = find(lines('path'), { files: true, hidden: flag('include-hidden-files') });
  if (!found.length) {
    const text = `No files were found with the provided path: ${input('path')}. No artifacts will be uploaded.`;
    if (ifNone === 'error') throw new Error(text);
    return ifNone === 'warn' ? annotate('warning', text) : say(text);
  }
  const root = rootOf(starts, found);
  const parts = found.flatMap((file) => {
    const name = path.relative(root, file);
    if (/[":<>|*?\r\n]/.test(name)) throw new Error(`The path for one of the files in artifact is not valid: /${name}`);
    return [Buffer.from(name), fs.readFileSync(file)].flatMap(framed);
  });
  const query = { name: input('name'), days: input('retention-days'), level: input('compression-level'), overwrite: flag('overwrite') };
  const { id, digest } = JSON.parse(`${(await call('/_runner/artifacts', query, { body: Buffer.concat(parts) })).body}`);
  say(`Artifact ${query.name} has been uploaded. Its ID is ${id}, and its files number ${found.length}`);
  output('artifact-id', id);
  output('artifact-digest', digest);
  output('artifact-url', `https://github.com/${process.env.GITHUB_REPOSITORY}/actions/runs/${process.env.GITHUB_RUN_ID}/artifacts/${id}`);
});
