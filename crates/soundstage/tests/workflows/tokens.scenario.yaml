name: Each job's token has its own permissions, and sets nothing off
github:
  users: [octocat, mallory]
  repos:
    acme/app:
      secrets: {KEY: hunter2hunter2}
      protection: {main: {checks: [test]}}
      files:
        .github/workflows/bot.yml: |
          on: workflow_dispatch
          permissions: {issues: write}
          env: {GH_TOKEN: '${{ github.token }}', GH_REPO: '${{ github.repository }}'}
          jobs:
            talk:
              runs-on: ubuntu-latest
              steps:
                - run: |
                    gh api repos/acme/app/issues -f title=Noted --silent
                    gh api repos/acme/app/git/refs -f ref=refs/heads/no -f sha="$GITHUB_SHA" || true
                    echo "$GH_TOKEN" >"$WORKSPACE/token"
            code:
              needs: talk
              runs-on: ubuntu-latest
              permissions: {contents: write, pull-requests: write, actions: write}
              steps:
                - uses: actions/checkout@v4
                - run: |
                    gh api repos/acme/app/issues -f title=Refused || true
                    commit() { echo x >>"$1"; git add .; git -c user.name=a -c user.email=a@example.com commit -qm "$1"; }
                    commit a; git push -q origin HEAD:refs/heads/topic
                    commit .github/workflows/ci.yml; git push -q origin HEAD:topic || true
                    gh pr create --head topic --title Topic --body ''
                    gh workflow run echo.yml
        .github/workflows/echo.yml: |
          on: [push, issues, workflow_dispatch]
          jobs: {a: {if: false, runs-on: ubuntu-latest, steps: [run: 'true']}}
        .github/workflows/ci.yml: |
          on: pull_request
          permissions: {issues: write, contents: read}
          jobs:
            test:
              runs-on: ubuntu-latest
              steps:
                - uses: actions/checkout@v4
                - env: {GH_TOKEN: '${{ github.token }}'}
                  run: |
                    echo "$GITHUB_REF from $GITHUB_HEAD_REF: $(git log -1 --format=%s | cut -c1-5) [${{ secrets.KEY }}]"
                    gh api repos/acme/app/issues -f title=CI --silent || true
    mallory/app: {fork_of: acme/app, branches: {mine: {files: {b: b}}}}
workspace: acme/app
steps:
  - workflow: bot.yml
    expect: {contains: [Resource not accessible by integration, without `workflows` permission]}
  - audit: all
    expect:
      jq:
        - map(select(.source == "workflow")) | all(.actor == "github-actions[bot]" or .token == null)
        - |
          map(select(.write and .token.kind == "workflow") | [.operation, .status, (.token.permissions | keys | length)])[:3] ==
            [["issues/create", 201, 2], ["git/create-ref", 403, 2], ["issues/create", 403, 4]]
  - name: The token has ended with its job
    run: GH_TOKEN=$(cat token) gh api repos/acme/app
    expect: {exit: 1, contains: Bad credentials}
  - api: GET /repos/acme/app/actions/runs
    capture: {HELD: {jq: '.workflow_runs[1].id'}}
    expect:
      jq: |
        [.workflow_runs[:-1][] | [.event, .conclusion, .actor.login]] == [
          ["workflow_dispatch", "skipped", "github-actions[bot]"], ["pull_request", "action_required", "github-actions[bot]"]]

  - {api: PATCH /repos/acme/app, body: {allow_auto_merge: true}}
  - run: gh pr merge 2 --auto --squash
  - api: POST /repos/acme/app/actions/runs/${HELD}/approve
  - settle: true
  - {run: gh run view "$HELD" --log, expect: {contains: 'refs/pull/2/merge from topic: Merge [***]'}}
  - {api: GET /repos/acme/app/pulls/2, expect: {jq: .merged}}

  - name: A fork's pull request gets no secret and cannot write
    api: POST /repos/acme/app/pulls
    as: mallory
    id: fork
    body: {title: Mine, head: 'mallory:mine', base: main}
  - audit: {since: fork}
    expect: {jq: 'map(select(.operation == "issues/create").status) == [403]'}
  - run: gh run view --log "$(gh run list -w ci.yml -L1 --json databaseId -q '.[].databaseId')"
    expect: {contains: 'from mine: Merge []'}
