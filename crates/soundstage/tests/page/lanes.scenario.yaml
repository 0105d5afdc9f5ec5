name: An agent fixes the export, and CI and a bot answer
github:
  repos:
    acme/app:
      issues: [{title: The export button does nothing, body: Click it. No file arrives.}]
      files:
        export.js: |
          export function save(rows) {
            return null;
          }
        .github/workflows/ci.yml: |
          on: pull_request
          jobs:
            test: {runs-on: ubuntu-latest, steps: [run: echo All tests pass]}
  apps:
    cody:
      permissions: {issues: write, pull_requests: read}
      events: [issue_comment, pull_request]
      webhook: http://127.0.0.1:${BOT_PORT}/
workspace: acme/app
services:
  bot:
    run: |
      exec node -e 'http.createServer((request, response) => {
        console.log("heard", request.headers["x-github-event"]);
        response.end();
      }).listen(process.env.BOT_PORT, "127.0.0.1", () => console.log("listening"))'
    ready: {log: listening}
    idle: {run: 'true'}
steps:
  - name: The bot takes the issue
    as: cody
    api: POST /repos/acme/app/issues/1/comments
    body: {body: 'Status: running'}
    capture: {COMMENT: {jq: .id}}
  - name: The agent opens a pull request
    prompt: Fix issue 1.
    script:
      - say: I will make save return the rows as CSV.
      - shell: git switch -c fix && sed -i.old 's/null/toCsv(rows)/' export.js
      - shell: git commit -am 'Export rows as CSV' && git push -u origin fix
      - shell: gh pr create --title 'Export rows as CSV' --body 'For issue 1.'
      - say: I opened the pull request.
  - settle: true
  - name: The bot says that it is done
    as: cody
    api: PATCH /repos/acme/app/issues/comments/${COMMENT}
    body: {body: 'Status: done'}
  - name: The pull request is a draft
    run: gh pr view --json isDraft --jq .isDraft
    expect: {equals: 'true'}
