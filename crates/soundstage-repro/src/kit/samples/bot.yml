# Run it:                        soundstage run tests/bot
# With an idle bot, and faults:  soundstage run tests/bot --control --sweep
name: The bot greets a new issue once
requires: {commands: [node]}
github:
  repos:
    acme/app: {}
  apps:
    greeter: # Installed on every repository. It acts as greeter[bot].
      permissions: {issues: write}
      events: [issues]
      webhook: http://127.0.0.1:${BOT_PORT}/webhook
services:
  bot:
    run: node "$SCENARIO_DIR/bot.mjs" # Start your own bot here.
    env:
      PORT: ${BOT_PORT}
      STATE_DIR: ${BOT_DIR}
      APP_ID: ${GREETER_APP_ID}
      PRIVATE_KEY_PATH: ${GREETER_PRIVATE_KEY_PATH}
      WEBHOOK_SECRET: ${GREETER_WEBHOOK_SECRET}
    ready: {tcp: '${BOT_PORT}'}
    idle: {http: 'http://127.0.0.1:${BOT_PORT}/idle'} # Tells Soundstage when the bot has finished.
steps:
  - name: A user opens an issue
    api: POST /repos/acme/app/issues
    body: {title: It crashes at start}
  - settle: true
  - name: The bot greets its author
    api: GET /repos/acme/app/issues/1/comments
    expect: {jq: 'map(.body) == ["Thanks for the report, @octocat."]'}
  - name: It refuses a webhook that is not signed
    deliver: {app: greeter, event: issues, payload: {action: opened}, signed: false}
    expect: {status: 401}
invariants: # These must also hold when a call fails, a webhook comes twice or the bot is killed.
  - name: The issue has exactly one greeting
    api: GET /repos/acme/app/issues/1/comments
    expect: {jq: 'map(.user.login) == ["greeter[bot]"]'}
