name: A Probot app triages an issue and checks a pull request
github:
  repos:
    acme/app:
      files: {.github/triage.yml: "label: needs-triage\n"}
      branches: {feature: {files: {a.txt: a}}}
  apps:
    triage:
      permissions: {issues: write, checks: write, pull_requests: read, contents: read}
      events: [issues, pull_request]
      webhook: http://127.0.0.1:${BOT_PORT}/api/github/webhooks
services:
  bot:
    run: node "$SCENARIO_DIR/../../../../.tools/npm/node_modules/.bin/probot" run "$SCENARIO_DIR/probot.cjs" ${BY_URL:+--base-url="$GITHUB_API_URL"}
    env:
      APP_ID: ${TRIAGE_APP_ID}
      PRIVATE_KEY_PATH: ${TRIAGE_PRIVATE_KEY_PATH}
      WEBHOOK_SECRET: ${TRIAGE_WEBHOOK_SECRET}
      HOST: 127.0.0.1
      PORT: ${BOT_PORT}
    ready: {http: 'http://127.0.0.1:${BOT_PORT}/ping'}
    # Octokit's throttling waits up to three seconds between writes, and looks idle meanwhile.
    quiet: 3500ms
steps:
  - run: gh issue create --repo acme/app --title Crash --body Boom
  - run: 'gh pr create --repo acme/app --head feature --title "WIP: a" --body ""'
  - settle: true
  - run: gh issue view 1 --repo acme/app --json labels,comments
    expect: {jq: ['.labels[0].name == "needs-triage"', '(.comments | map(.author.login)) == ["triage"]']}
  - run: gh pr checks 2 --repo acme/app
    expect: {exit: 1, matches: '^Title\sfail'}
