// @ts-check
const fs = require('node:fs');
const path = require('node:path');
const { matcher } = require('./glob.cjs');
const { absolute, annotate, call, flag, input, output, run, say } = require('./step.cjs');

/** @typedef {{id: number, name: string}} Artifact */

/** Without a `github-token` there is only this run. With one, GitHub's API lists any run that it may read. */
async function list(/** @type {string} */ token) {
  if (!token) return JSON.parse(`${(await call('/_runner/artifacts', {})).body}`);
  const route = `/repos/${input('repository')}/actions/runs/${encodeURIComponent(input('run-id'))}/artifacts`;
  for (let page = 1, all = []; ; page++) {
    const { artifacts } = JSON.parse(`${(await call(route, { per_page: 100, page }, { token })).body}`);
    all.push(...artifacts);
    if (artifacts.length < 100) return all;
  }
}

/** `{a,b}-*` as `a-*` and `b-*`. @type {(pattern: string) => string[]} */
const expand = (pattern) => {
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices ? choices.split(',').flatMap((it) => expand(before + it + after)) : [pattern];
};

/** @param {Artifact[]} all */
function pick(all) {
  const [name, pattern] = [input('name'), input('pattern')];
  const ids = input('artifact-ids').split(',').map((id) => id.trim()).filter(Boolean);
  if (name && ids.length) throw new Error("Inputs 'name' and 'artifact-ids' cannot be used together. Please specify only one.");
  if (name) {
    const named = all.filter((it) => it.name === name);
    if (!named.length) throw new Error(`Unable to download artifact(s): Artifact not found for name: ${name}`);
    return named;
  }
  if (ids.length) {
    const missing = ids.filter((id) => !all.some((it) => `${it.id}` === id));
    if (missing.length === ids.length) throw new Error('None of the provided artifact IDs were found');
    if (missing.length) annotate('warning', `Could not find the following artifact IDs: ${missing.join(', ')}`);
    return all.filter((it) => ids.includes(`${it.id}`));
  }
  if (/[?*+@!]\(/.test(pattern)) throw new Error("Soundstage's stand-in for actions/download-artifact does not honour extended globs in `pattern`");
  const matchers = expand(pattern.replace(/^!/, '') || '*').map(matcher);
  return all.filter(({ name }) => matchers.some((it) => it.test(name)) !== pattern.startsWith('!'));
}

/** Each file is a name and then a content, each after its length. @param {Buffer} bytes @param {string} folder */
function unpack(bytes, folder) {
  let at = 0;
  const part = () => bytes.subarray(at + 4, (at += 4 + bytes.readUInt32BE(at)));
  while (at < bytes.length) {
    const file = path.join(folder, `${part()}`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, part());
  }
}

run(async () => {
  if (flag('skip-decompress')) throw new Error("Soundstage's stand-in for actions/download-artifact does not honour `skip-decompress`");
  const [token, target] = [input('github-token'), absolute(input('path'))];
  const picked = pick(await list(token));
  // Version 4 gives even a lone match of a pattern or an id a folder of its own, and later versions do not.
  const isOld = /^v?[1-4](\.|$)/.test(process.env.GITHUB_ACTION_REF ?? '');
  const isFlat = flag('merge-multiple') || input('name') || (picked.length === 1 && !isOld);
  for (const { id, name } of picked.reverse()) {
    unpack((await call('/_runner/artifact', { id }, { token })).body, isFlat ? target : path.join(target, name));
  }
  say(`Total of ${picked.length} artifact(s) downloaded`);
  output('download-path', target);
});
