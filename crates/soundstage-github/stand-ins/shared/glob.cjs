// @ts-check
// Finds files by the patterns of GitHub's actions: `*`, `?`, `[a-z]`, `**`, and `!` to take matches out again.
const fs = require('node:fs');
const path = require('node:path');
const { absolute } = require('./step.cjs');

/** One segment of a pattern. @param {string} text */
function matcher(text) {
  const source = text.replace(/\[[^\]]+\]|\\.|[^\w]/gsu, (part) => {
    if (part === '*') return '.*';
    if (part === '?') return '.';
    if (part.startsWith('[') && part.length > 1) return part.replace(/^\[!/, '[^');
    return part.replace(/^\\(?=.)/, '').replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  return new RegExp(`^${source}$`, 'su');
}

/** @typedef {{negated: boolean, start: string, rest: (RegExp | '**')[]}} Pattern `start` is what has no wildcard. */

/** @param {string} line @returns {Pattern} */
function parse(line) {
  const segments = line.replace(/^!\s*/, '').split('/');
  const wild = segments.findIndex((segment) => /[*?\\]|\[.+\]/.test(segment));
  const rest = (wild < 0 ? [] : segments.splice(wild)).filter(Boolean);
  const start = absolute(segments.length ? segments.join('/') || '/' : '.');
  return { negated: line.startsWith('!'), start, rest: rest.map((it) => (it === '**' ? it : matcher(it))) };
}

/** @type {(folder: string, file: string) => boolean} */
const holds = (folder, file) => path.relative(folder, file).split('/')[0] !== '..';

/**
 * @param {Pattern} pattern
 * @param {string} file
 * @param {'itself' | 'inside' | 'above'} how Whether the file may also lie inside a match, or above one.
 */
function fits({ start, rest }, file, how) {
  if (!holds(start, file)) return how === 'above' && holds(file, start);
  const names = path.relative(start, file).split('/').filter(Boolean);
  /** @type {(at: number, name: number) => boolean} */
  const from = (at, name) => {
    const part = rest[at];
    if (!part) return name === names.length || how === 'inside';
    if (part === '**') return from(at + 1, name) || (name < names.length ? from(at, name + 1) : how === 'above');
    return name < names.length ? part.test(names[name]) && from(at + 1, name + 1) : how === 'above';
  };
  return from(0, 0);
}

/**
 * @param {string[]} lines
 * @param {{files: boolean, hidden: boolean}} wanted With `files`, a folder stands for the files in it, and otherwise for itself.
 * @returns {{found: string[], starts: string[]}} The matches, and where the search began.
 */
function find(lines, { files, hidden }) {
  const patterns = lines.filter((line) => !line.startsWith('#')).map(parse);
  const wanted = patterns.filter((it) => !it.negated);
  const all = [...new Set(wanted.map((it) => it.start))];
  const starts = all.filter((start) => !all.some((other) => other !== start && holds(other, start)));
  /** @type {string[]} */
  const found = [];
  /** @param {string} file @param {string[]} above The real paths of the folders on the way, since links can form a circle. */
  const visit = (file, above) => {
    if (!fs.existsSync(file) || (!hidden && path.basename(file).startsWith('.'))) return;
    const last = patterns.findLast((it) => fits(it, file, files ? 'inside' : 'itself'));
    const [isMatch, stats] = [last?.negated === false, fs.statSync(file)];
    if (isMatch && (!files || stats.isFile())) return void found.push(file);
    if (!stats.isDirectory() || !(isMatch || wanted.some((it) => fits(it, file, 'above')))) return;
    const real = fs.realpathSync(file);
    if (above.includes(real)) return;
    for (const name of fs.readdirSync(file).sort()) visit(path.join(file, name), [...above, real]);
  };
  for (const start of starts) visit(start, []);
  return { found, starts };
}

module.exports = { find, holds, matcher };
