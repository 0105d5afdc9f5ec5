name: The operating loop
description: A bot takes an issue, opens a draft pull request, and obeys only the commands that it should.

github:
  users: [octocat, mallory]
  repos:
    acme/app:
      private: true
      collaborators: {mallory: read}
      issues: [{number: 42, title: The export button does nothing, body: Click it. No file arrives., author: mallory}]
  apps:
    cody:
      permissions: {checks: write, contents: write, issues: write, pull_requests: write}
      events: [issues, issue_comment]
      webhook: http://127.0.0.1:${BOT_PORT}/webhook
      assignable: true

pass_env: CARGO_TARGET_DIR
services:
  bot:
    run: exec "$SCENARIO_DIR/start-bot"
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

env:
  MARKER: <!-- operating-loop:status -->
  ACTS: all # With --var ACTS=first, only the first is played.

x-later: &later
  if: $ACTS != "first"

x-status-comment: &status-comment
  api: GET /repos/acme/app/issues/42/comments

x-check-runs: &check-runs
  api: GET /repos/acme/app/commits/${HEAD}/check-runs?filter=all

x-git-token: &git-token
  name: The git token never touched the API
  audit: all
  expect:
    jq: map(select(.source == "service" and .token.permissions.contents == "write")) | all(.via == "git")

steps:
  - phase: 1. An assigned issue becomes a draft pull request
    steps:
      - name: Note the head of main
        api: GET /repos/acme/app/branches/main
        capture: {HEAD: {jq: .commit.sha}}
      - name: Issue 42 is assigned to the bot
        api: POST /repos/acme/app/issues/42/assignees
        body: {assignees: ['cody[bot]']}
      - name: A check run went queued, in progress, success
        audit: all
        expect:
          jq: >
            map(select(.operation == "checks/create" or .operation == "checks/update") | .body | .conclusion // .status)
            == ["queued", "in_progress", "success"]
      - name: It is on the head of main
        <<: *check-runs
        expect: {jq: '.check_runs | map([.head_sha, .conclusion]) == [[$HEAD, "success"]]'}
      - name: One marker-backed comment says that it is done
        <<: *status-comment
        expect:
          jq: 'length == 1 and (.[0] | .user.login == "cody[bot]" and (.body | startswith($MARKER + "\nStatus: done")))'
        capture: {COMMENT: {jq: '.[0].id'}}
      - name: It was posted once, and edited in place
        audit: all
        expect:
          jq: >
            map(select(.operation == "issues/create-comment" or .operation == "issues/update-comment")
              | [.method, (.body.body | split("\n")[1])])
            == [["POST", "Status: running"], ["PATCH", "Status: done"]]
      - name: A draft pull request points back to the issue
        api: GET /repos/acme/app/pulls
        expect:
          jq: 'length == 1 and (.[0] | .draft and .base.ref == "main" and (.body | contains("Closes #42")))'
        capture: {PULL: {jq: '.[0].number'}, BRANCH: {jq: '.[0].head.ref'}}
      - name: Its branch holds the agent's commit
        file: ISSUE-42.md
        repo: acme/app
        ref: ${BRANCH}
        expect: {contains: The export button does nothing}
      - name: Three distinct token scopes were minted, each for this repository alone
        audit: all
        expect:
          jq:
            - >
              map(.minted // empty | .permissions | del(.metadata)) | sort == ([
                {checks: "write", issues: "write"}, {contents: "write"}, {contents: "read", pull_requests: "write"}
              ] | sort)
            - map(select(.minted) | .body.repositories) | unique == [["app"]]
            - map(select(.via == "git") | [.operation, .token.permissions.contents]) == [["git/fetch", "write"], ["git/push", "write"]]
      - *git-token

  - phase: 2. The delivery comes again
    <<: *later
    steps:
      - name: GitHub sends the assignment again
        id: again
        redeliver: {event: issues}
      - name: No new API call
        audit: {since: again}
        expect: {jq: length == 0}
      - restart: bot
      - name: GitHub sends it again after the restart
        redeliver: {event: issues}
      - name: Both were delivered, under the first one's id
        deliveries: all
        expect:
          jq: map(select(.action == "assigned")) | map(.status) == [202, 200, 200] and (map(.id) | unique | length) == 1
      - name: Still no new API call
        audit: {since: again}
        expect: {jq: length == 0}

  - phase: 3. A casual mention
    <<: *later
    steps:
      - name: Mallory mentions the bot
        id: mention
        as: mallory
        api: POST /repos/acme/app/issues/42/comments
        body: {body: 'Thanks @cody, no need to retry.'}
      - name: It was delivered
        deliveries: {since: mention}
        expect: {jq: 'map([.event, .payload.sender.login, .status]) == [["issue_comment", "mallory", 200]]'}
      - name: The bot made no call
        audit: {since: mention}
        expect: {jq: 'map(.source) == ["step"]'}

  - phase: 4. The bot's own comment holds a command
    <<: *later
    steps:
      - name: The bot's account says retry
        id: echo
        as: cody
        api: POST /repos/acme/app/issues/42/comments
        body: {body: '@cody retry'}
      - name: It was delivered
        deliveries: {since: echo}
        expect: {jq: 'map([.event, .payload.sender.login, .status]) == [["issue_comment", "cody[bot]", 200]]'}
      - name: The bot ignored it
        audit: {since: echo}
        expect: {jq: 'map(.source) == ["step"]'}

  - phase: 5. An unknown verb
    <<: *later
    steps:
      - name: Octocat says dance
        api: POST /repos/acme/app/issues/42/comments
        body: {body: '@cody dance'}
      - settle: true
      - name: The same comment lists the real commands
        api: GET /repos/acme/app/issues/comments/${COMMENT}
        expect: {contains: [dance, '`@cody status`', '`@cody retry`']}

  - phase: 6. Status comes from the durable store
    <<: *later
    steps:
      - name: Mallory says status
        id: status
        as: mallory
        api: POST /repos/acme/app/issues/42/comments
        body: {body: '@cody status'}
      - name: The restarted bot asked GitHub for nothing but its comment
        audit: {since: status}
        expect:
          jq: map(select(.source == "service") | .operation) == ["issues/list-comments", "issues/update-comment"]
      - name: Yet it knows the pull request and the branch
        api: GET /repos/acme/app/issues/comments/${COMMENT}
        expect: {contains: ['Status: done', '#${PULL}', '${BRANCH}']}

  - phase: 7. A read-only user says retry
    <<: *later
    steps:
      - name: Mallory says retry
        id: trespass
        as: mallory
        api: POST /repos/acme/app/issues/42/comments
        body: {body: '@cody retry'}
      - name: It was delivered
        deliveries: {since: trespass}
        expect: {jq: 'map(select(.action == "created") | [.payload.sender.login, .status]) == [["mallory", 202]]'}
      - name: The comment declines
        api: GET /repos/acme/app/issues/comments/${COMMENT}
        expect: {contains: 'Status: declined'}
      - name: There is no new check run
        <<: *check-runs
        expect: {jq: .check_runs | length == 1}

  - phase: 8. An admin says retry
    <<: *later
    steps:
      - name: Octocat says retry
        api: POST /repos/acme/app/issues/42/comments
        body: {body: '@cody retry'}
      - settle: true
      - name: A second check run succeeded
        <<: *check-runs
        expect: {jq: '.check_runs | map(.conclusion) == ["success", "success"]'}
      - name: A second draft pull request comes from a new branch
        api: GET /repos/acme/app/pulls
        expect:
          jq:
            - 'length == 2 and all(.draft and (.body | contains("Closes #42")))'
            - map(select(.head.ref != $BRANCH)) | length == 1
      - name: There is still one status comment
        <<: *status-comment
        expect:
          jq: >
            map(select(.body | contains($MARKER)))
            | map(.id) == [$COMMENT] and (.[0].body | contains("Status: done") and contains("Attempt 2"))

  - name: The audit trail
    audit: all
    show: |
      def scope: if .checks then "orchestration" elif .pull_requests then "publication" else "agent git" end;
      def holder:
        if .token.kind == "app" then "App JWT"
        elif .source == "service" then .token.permissions | scope
        else .actor end;
      def headline: .body.body | ltrimstr($MARKER + "\n") | split("\n")[0] | tojson;
      def deed:
        if .minted then "minted the \(.minted.permissions | scope) token"
        elif .operation == "issues/add-assignees" then "assigned the issue to \(.body.assignees[0])"
        elif .operation == "issues/list-comments" then "looked for the status comment"
        elif .operation == "issues/create-comment" then "commented \(headline)"
        elif .operation == "issues/update-comment" then "edited the status comment to \(headline)"
        elif .operation == "git/get-ref" then "read the head of \(.path | split("/")[-1])"
        elif .operation == "checks/create" then "queued a check run on \(.body.head_sha[:7])"
        elif .operation == "checks/update" then "moved the check run to \(.body.conclusion // .body.status)"
        elif .operation == "git/fetch" then "cloned the repository"
        elif .operation == "git/push" then "pushed \(.body.refs[0].ref | ltrimstr("refs/heads/"))"
        elif .operation == "pulls/create" then "opened a draft pull request from \(.body.head)"
        elif .operation == "repos/get-collaborator-permission-level" then "asked what \(.path | split("/")[-2]) may do"
        else "\(.method) \(.path)" end;
      def column($width): (. + " " * $width)[:$width];
      .[] | ("\(.seq)." | column(4)) + ("[\(holder)]" | column(17)) + deed
  - name: The task API's view
    <<: *later
    api: GET http://127.0.0.1:${BOT_PORT}/tasks
    expect: {jq: 'map([.attempt, .state]) == [[1, "done"], [2, "done"]]'}
    show: >
      .[] | "\(.repository)#\(.issue), attempt \(.attempt): \(.state), pull request #\(.pull_request) from \(.branch), for \(.requested_by)"

# These hold however the acts end, so a sweep can judge by them.
invariants:
  - name: Count the attempts that people asked for
    audit: all
    capture:
      ASKED:
        jq: map(select(.actor == "octocat" and (.operation == "issues/add-assignees" or .body.body == "@cody retry"))) | length
  - name: No request led to more than one pull request
    api: GET /repos/acme/app/pulls?state=all
    expect: {jq: length <= $ASKED}
    capture: {PULLS: {jq: map(.number)}}
  - name: The issue has one status comment, which is not left running
    <<: *status-comment
    expect:
      jq: 'map(select(.body | contains($MARKER))) | length == 1 and (.[0].body | contains("Status: running") | not)'
  - name: A pull request that the comment names exists
    <<: *status-comment
    expect: {jq: '[.[].body | scan("opened #([0-9]+)")[0] | tonumber] - $PULLS == []'}
  - name: Every check run has ended, and as many succeeded as there are pull requests
    api: GET /repos/acme/app/commits/main/check-runs?filter=all
    expect:
      jq:
        - .check_runs | all(.status == "completed")
        - (.check_runs | map(select(.conclusion == "success")) | length) == ($PULLS | length)
  - *git-token
