// An App that greets each new issue, after it has answered the webhook. Variables choose its habits.
import { createHmac, createSign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const env = process.env;
let pending = 0;

async function post(path, token, body) {
  const headers = { authorization: `Bearer ${token}` };
  return (await fetch(env.GITHUB_API_URL + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

async function greet(number) {
  await sleep(Number(env.LATE_MS ?? 0));
  for (const end = Date.now() + Number(env.BUSY_MS ?? 0); Date.now() < end; );
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: "RS256" }, { iss: env.GREETER_APP_ID, iat: now - 60, exp: now + 60 }];
  const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const jwt = `${text}.${createSign("sha256").update(text).sign(readFileSync(env.GREETER_PRIVATE_KEY_PATH), "base64url")}`;
  const { token } = await post(`/app/installations/${env.GREETER_INSTALLATION_ID}/access_tokens`, jwt, {});
  await post(`/repos/acme/app/issues/${number}/comments`, token, { body: "Hello" });
  console.log("greeted");
}

function later(number) {
  pending += 1;
  greet(number).catch(console.error).finally(() => (pending -= 1));
}

createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  const signature = `sha256=${createHmac("sha256", env.GREETER_WEBHOOK_SECRET).update(body).digest("hex")}`;
  if (request.url === "/idle") {
    response.statusCode = pending ? 503 : 200;
  } else if (request.url === "/greet") {
    later(1);
  } else if (request.headers["x-hub-signature-256"] !== signature) {
    response.statusCode = 401;
  } else {
    const { action, issue } = JSON.parse(body);
    response.statusCode = Number(env.ANSWER ?? 202);
    if (action === "opened" || env.ECHO) later(issue.number);
  }
  response.end(JSON.stringify({ pending }));
}).listen(env.BOT_PORT, "127.0.0.1", () => console.log("listening"));
