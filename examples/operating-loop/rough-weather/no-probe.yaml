name: Redelivery, with no idle probe
description: A bot that cannot say when it is idle is watched until it has been quiet for a while.

github:
  repos:
    acme/app:
      issues: [{number: 42, title: The export button does nothing}]
  apps:
    cody:
      permissions: {checks: write, contents: write, issues: write, pull_requests: write}
      events: [issues, issue_comment]
      webhook: http://127.0.0.1:${BOT_PORT}/webhook
      assignable: true

pass_env: CARGO_TARGET_DIR
services:
  bot:
    run: exec "$SCENARIO_DIR/../start-bot"
    env:
      LOOP_LISTEN: 127.0.0.1:${BOT_PORT}
      LOOP_DATA: ${BOT_DIR}
      LOOP_API_URL: ${GITHUB_API_URL}
      LOOP_APP_SLUG: cody
      LOOP_APP_ID: ${CODY_APP_ID}
      LOOP_PRIVATE_KEY: ${CODY_PRIVATE_KEY_PATH}
      LOOP_WEBHOOK_SECRET: ${CODY_WEBHOOK_SECRET}
    ready: {log: listening on}
    # Twice the default, to leave room on a busy machine.
    quiet: 1s

steps:
  - name: Issue 42 is assigned to the bot
    api: POST /repos/acme/app/issues/42/assignees
    body: {assignees: ['cody[bot]']}
  - settle: true
  - name: It opened a pull request
    api: GET /repos/acme/app/pulls
    expect: {jq: length == 1}
  - name: The assignment is delivered again
    id: again
    redeliver: {event: issues}
    expect: {status: 2xx}
  - name: The second delivery caused no call
    audit: {since: again}
    expect: {jq: length == 0}
