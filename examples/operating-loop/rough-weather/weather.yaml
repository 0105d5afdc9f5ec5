name: Rough weather
description: The bot does its work once, or says that it could not, whatever GitHub does.
matrix:
  WEATHER: [long-thread, refusal, expiry, lost-answers, outage, crash, forgery]

github:
  users: [octocat, mallory]
  repos:
    acme/app:
      private: true
      collaborators: {mallory: read}
      issues:
        - {number: 42, title: The export button does nothing}
        - {number: 43, title: Everybody wants this, comments: [{body: Me too, times: 150}]}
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
    idle: {http: 'http://127.0.0.1:${BOT_PORT}/idle'}

x-assign: &assign
  name: Issue 42 is assigned to the bot
  api: POST /repos/acme/app/issues/42/assignees
  body: {assignees: ['cody[bot]']}

x-done-once: &done-once
  phase: The work was done once
  steps:
    - settle: true
    - name: One comment says so
      api: GET /repos/acme/app/issues/42/comments
      expect: {jq: 'map(select(.user.type == "Bot") | .body | contains("Status: done")) == [true]'}
    - name: One check run succeeded
      api: GET /repos/acme/app/commits/main/check-runs?filter=all
      expect: {jq: '.check_runs | map(.conclusion) == ["success"]'}
    - name: One pull request is open
      api: GET /repos/acme/app/pulls
      expect: {jq: length == 1}

steps:
  - phase: The status comment follows 150 others
    if: $WEATHER == "long-thread"
    steps:
      - <<: *assign
        name: Issue 43 is assigned to the bot
        api: POST /repos/acme/app/issues/43/assignees
      - api: POST /repos/acme/app/issues/43/comments
        body: {body: '@cody status'}
      - name: The status comment was found on the second page
        audit: all
        expect:
          jq: >
            map(select(.source == "service" and .write and (.path | contains("/comments"))) | .method)
            == ["POST", "PATCH", "PATCH"]

  - phase: GitHub refuses the pull request
    if: $WEATHER == "refusal"
    steps:
      - fault: {operation: pulls/create, status: 422}
      - *assign
      - settle: true
      - name: The comment admits the failure
        api: GET /repos/acme/app/issues/42/comments
        expect: {contains: ['Status: failed', answered 422], lacks: 'Status: done'}
      - name: So does the check run
        api: GET /repos/acme/app/commits/main/check-runs
        expect: {jq: '.check_runs | map(.conclusion) == ["failure"]'}
      - name: So does the task API
        api: GET http://127.0.0.1:${BOT_PORT}/tasks
        expect: {jq: 'map(.state) == ["failed"]'}

  - phase: The tokens expire
    if: $WEATHER == "expiry"
    steps:
      - *assign
      - *done-once
      - clock: +2h
        id: later
      - api: POST /repos/acme/app/issues/42/comments
        body: {body: '@cody retry'}
      - name: Each expired token was replaced
        audit: {since: later}
        expect: {jq: 'any(.status == 401) and (map(select(.minted)) | length) == 3'}
      - name: The second attempt opened its pull request
        api: GET /repos/acme/app/pulls
        expect: {jq: length == 2}

  - phase: Writes land, and their answers are lost
    if: $WEATHER == "lost-answers"
    steps:
      - fault: {operation: checks/create, drop: true, lands: true}
      - fault: {operation: issues/create-comment, status: 502, lands: true}
      - fault: {operation: git/push, drop: true, lands: true}
      - fault: {operation: pulls/create, drop: true, lands: true}
      - *assign
      - *done-once
      - name: No write was sent twice
        audit: all
        expect:
          jq: >
            map(select(.source == "service" and .write and .method == "POST" and .token.kind != "app") | .operation)
            == ["checks/create", "issues/create-comment", "git/push", "pulls/create"]

  - phase: GitHub is down, then limits the rate
    if: $WEATHER == "outage"
    steps:
      - fault: {operation: apps/create-installation-access-token, status: 503}
      - fault: {operation: checks/create, status: 500, times: 2}
      - fault: {operation: issues/list-comments, drop: true}
      - fault: {operation: git/fetch, status: 502}
      - fault: {operation: pulls/create, rate_limit: secondary}
      - fault: {operation: issues/update-comment, rate_limit: primary}
      - *assign
      - *done-once

  - phase: The bot is stopped in the middle of a task
    if: $WEATHER == "crash"
    steps:
      - fault: {operation: pulls/create, delay: 20s, lands: true}
      - *assign
      - name: The pull request exists, and the bot has not heard so
        api: GET /repos/acme/app/pulls
        within: 30s
        expect: {jq: length == 1}
      - restart: bot
      - *done-once

  - phase: Somebody forges a webhook, and the marker
    if: $WEATHER == "forgery"
    steps:
      - name: An unsigned assignment is refused
        deliver:
          app: cody
          event: issues
          signed: false
          payload:
            action: assigned
            installation: {id: 1}
            repository: {name: app, full_name: acme/app, clone_url: 'https://github.com/acme/app.git', default_branch: main}
            issue: {number: 42, title: Forged}
            assignee: {login: 'cody[bot]', type: Bot}
            sender: {login: mallory, type: User}
        expect: {status: 401}
      - name: It caused no call
        audit: all
        expect: {jq: length == 0}
      - name: Mallory posts the marker
        as: mallory
        api: POST /repos/acme/app/issues/42/comments
        body: {body: <!-- operating-loop:status -->}
      - *assign
      - *done-once
