name: A workflow's agent labels a new issue and replies to it

requires: {commands: [act, claude, gh]}

github:
  users: [maintainer, reporter]
  repos:
    acme/app:
      from: app
      labels: [bug, question]
      secrets:
        ANTHROPIC_API_KEY: made-up-key
        ANTHROPIC_BASE_URL: ${TRIAGE_MODEL_URL}

models:
  triage:
    script:
      - shell: gh issue view "$ISSUE" --json author,title
        capture: {AUTHOR: {jq: .author.login}, TITLE: {jq: .title}}
      - shell: gh issue edit "$ISSUE" --add-label bug
      - write: {path: reply.md, text: 'Thanks, @${AUTHOR}. "${TITLE}" looks like a bug.'}
      - say: Labelled, and the reply is drafted.

steps:
  - name: A user opens an issue
    as: reporter
    run: gh issue create --repo acme/app --title "Crash in $UNIQUE" --body 'It stops at once.'

  - settle: true

  - name: The issue is labelled
    api: GET /repos/acme/app/issues/1
    expect: {jq: '[.labels[].name] == ["bug"]'}

  - name: The reply is the agent's, and comes from the workflow
    api: GET /repos/acme/app/issues/1/comments
    expect:
      jq:
        - 'map(.user.login) == ["github-actions[bot]"]'
        - '.[0].body == "Thanks, @reporter. \"Crash in \($UNIQUE)\" looks like a bug."'
