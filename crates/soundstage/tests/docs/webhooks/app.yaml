github:
  repos: {acme/app: {}}
  # THE BLOCK
services:
  bot:
    run: node -e 'require("http").createServer((_, answer) => answer.end()).listen(process.env.BOT_PORT)'
    ready: {tcp: '${BOT_PORT}'}
steps:
  - {api: POST /repos/acme/app/issues, body: {title: Crash}}
  - {deliveries: all, expect: {jq: 'map(.event) == ["issues"]'}}
