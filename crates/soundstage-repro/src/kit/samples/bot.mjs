// A GitHub App that greets each new issue once. It stands in for your own bot, and needs no package.
import { createHmac, createSign, timingSafeEqual } from "node:crypto";
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { APP_ID, PORT, PRIVATE_KEY_PATH, STATE_DIR, WEBHOOK_SECRET } = process.env;
const API = process.env.GITHUB_API_URL ?? "https://api.github.com";
const TRIES = 4;
const working = new Set();

function appToken() {
  const now = Math.floor(Date.now() / 1000);
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const claims = `${encode({ alg: "RS256", typ: "JWT" })}.${encode({ iss: APP_ID, iat: now - 60, exp: now + 300 })}`;
  return `${claims}.${createSign("RSA-SHA256").update(claims).sign(readFileSync(PRIVATE_KEY_PATH), "base64url")}`;
}

async function call(token, method, path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(API + path, { method, headers, body: body && JSON.stringify(body) });
  if (response.ok) return response.json();
  const retryAfter = Number(response.headers.get("retry-after"));
  throw Object.assign(new Error(`${method} ${path}: ${response.status}`), { retryAfter });
}

async function greet({ installation, repo, number, author }) {
  const { token } = await call(appToken(), "POST", `/app/installations/${installation}/access_tokens`, {});
  const comments = `/repos/${repo}/issues/${number}/comments`;
  const body = `Thanks for the report, @${author}.`;
  // An earlier try may have landed, although its answer never came.
  const earlier = await call(token, "GET", `${comments}?per_page=100`);
  if (earlier.some((comment) => comment.user.type === "Bot" && comment.body === body)) return;
  await call(token, "POST", comments, { body });
}

async function work(file) {
  if (working.has(file)) return;
  working.add(file);
  for (let tries = 1; tries <= TRIES; tries += 1) {
    try {
      await greet(JSON.parse(readFileSync(file, "utf8")));
      rmSync(file);
      break;
    } catch (error) {
      console.error(error.message);
      await sleep(error.retryAfter * 1000 || tries * 100);
    }
  }
  working.delete(file);
}

// GitHub does not send a webhook again by itself, so the job is saved before the answer.
function accept({ installation, repository, issue }) {
  const job = { installation: installation.id, repo: repository.full_name, number: issue.number, author: issue.user.login };
  const file = join(STATE_DIR, `${Number(issue.id)}.json`);
  writeFileSync(`${file}.new`, JSON.stringify(job));
  renameSync(`${file}.new`, file);
  work(file);
}

function isSigned(body, signature = "") {
  const expected = Buffer.from(`sha256=${createHmac("sha256", WEBHOOK_SECRET).update(body).digest("hex")}`);
  const given = Buffer.from(signature);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

async function statusFor(request) {
  if (request.url === "/idle") return working.size === 0 ? 200 : 503;
  const body = Buffer.concat(await request.toArray());
  if (!isSigned(body, request.headers["x-hub-signature-256"])) return 401;
  const event = JSON.parse(body);
  if (request.headers["x-github-event"] === "issues" && event.action === "opened") accept(event);
  return 202;
}

for (const name of readdirSync(STATE_DIR)) {
  if (name.endsWith(".json")) work(join(STATE_DIR, name));
}

createServer(async (request, response) => {
  const status = await statusFor(request).catch((error) => {
    console.error(error.message);
    return 500;
  });
  response.writeHead(status).end();
}).listen(PORT, "127.0.0.1");
