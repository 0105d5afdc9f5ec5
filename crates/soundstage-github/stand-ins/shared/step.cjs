// @ts-check
// What the stand-in actions share: inputs, outputs, the log, and calls to the local GitHub.
const crypto = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');

const workspace = process.env.GITHUB_WORKSPACE || process.cwd();

/** @type {(name: string) => string} */
const input = (name) => (process.env[`INPUT_${name.toUpperCase()}`] ?? '').trim();

/** @type {(name: string) => string[]} */
const lines = (name) => input(name).split('\n').map((line) => line.trim()).filter(Boolean);

/** @param {string} name */
function required(name) {
  if (!input(name)) throw new Error(`Input required and not supplied: ${name}`);
  return input(name);
}

/** @param {string} name @param {string[]} choices */
function choice(name, choices) {
  const value = input(name).toLowerCase();
  if (!choices.includes(value)) throw new Error(`The input ${name} must be one of ${choices.join(', ')}, not "${input(name)}"`);
  return value;
}

/** @type {(name: string) => boolean} */
const flag = (name) => choice(name, ['true', 'false']) === 'true';

/** @type {(place: string) => string} */
const absolute = (place) => path.resolve(workspace, place.replace(/^~(?=\/|$)/, () => os.homedir()));

/** @param {'GITHUB_OUTPUT' | 'GITHUB_STATE'} file @param {string} name @param {unknown} value */
function keep(file, name, value) {
  const end = crypto.randomUUID();
  fs.appendFileSync(process.env[file] ?? '', `${name}<<${end}\n${value}\n${end}\n`);
}

/** @type {(name: string, value: unknown) => void} */
const output = (name, value) => keep('GITHUB_OUTPUT', name, value);

/** act can lose the last lines of a failing step, so they go to the step's own file where there is one. @param {string} line */
function say(line) {
  const file = process.env.SOUNDSTAGE_STEP_LOG;
  if (file) fs.appendFileSync(file, `${line}\n`);
  else fs.writeSync(1, `${line}\n`);
}

/** @type {(level: 'error' | 'warning', text: string) => void} */
const annotate = (level, text) => say(`::${level}::${text.replace(/%/g, '%25').replace(/\r/g, '%0D').replace(/\n/g, '%0A')}`);

/**
 * Rejects with the server's message and its `status` unless the call succeeds.
 * @param {string} route
 * @param {Record<string, unknown>} query
 * @param {{body?: Buffer, token?: string}} options A call with a body is a POST.
 * @returns {Promise<{headers: http.IncomingHttpHeaders, body: Buffer}>}
 */
function call(route, query, { body, token } = {}) {
  const url = new URL(route, process.env.GITHUB_API_URL);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  const headers = { authorization: `Bearer ${token || input('job-token')}`, 'user-agent': 'soundstage-stand-in' };
  return new Promise((resolve, reject) => {
    const request = http.request(url, { method: body ? 'POST' : 'GET', headers, agent: false }, (response) => {
      /** @type {Buffer[]} */
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk)).on('error', reject).on('end', () => {
        const [status, answer] = [response.statusCode ?? 0, Buffer.concat(chunks)];
        if (status < 300) return resolve({ headers: response.headers, body: answer });
        const isJson = response.headers['content-type']?.includes('json');
        reject(Object.assign(new Error(`(${status}) ${isJson ? JSON.parse(`${answer}`).message : answer}`), { status }));
      });
    });
    request.on('error', reject).end(body);
  });
}

/** @param {() => Promise<void>} main */
function run(main) {
  main().catch((error) => {
    annotate('error', error.message);
    process.exitCode = 1;
  });
}

module.exports = { absolute, annotate, call, choice, flag, input, keep, lines, output, required, run, say, workspace };
