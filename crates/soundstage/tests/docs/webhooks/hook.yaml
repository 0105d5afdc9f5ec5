github:
  repos: {acme/app: {}}
services:
  bot:
    run: node -e 'require("http").createServer((_, answer) => answer.end()).listen(process.env.BOT_PORT)'
    ready: {tcp: '${BOT_PORT}'}
steps:
  # THE BLOCK
  - {deliveries: all, expect: {jq: 'map(.event) == ["ping"]'}}
