name: Each step that works on both kinds of GitHub
github:
  repos:
    acme/product: {}
    acme/app:
      files:
        notes/a b.txt: "seeded\n"
        gone.txt: ""
        .github/workflows/greet.yml: |
          on:
            workflow_dispatch:
              inputs: {seconds: {default: "0"}}
          jobs:
            greet:
              runs-on: ubuntu-latest
              steps:
                - run: echo "$WORD $MADE_UP" | rev; echo "$REAL" | rev; sleep ${{ inputs.seconds }}
                  env:
                    WORD: ${{ vars.WORD }}
                    MADE_UP: ${{ secrets.MADE_UP }}
                    REAL: ${{ secrets.REAL }}
      branches: {feature: {files: {b.txt: "b\n"}}}
      issues: [{title: Seeded, labels: [seeded], comments: [{body: Seen}]}, {title: Done, state: closed}]
      pulls: [{title: Seeded, head: feature}]
      secrets: {MADE_UP: secret, REAL: seeded}
      variables: {WORD: hello}
workspace: acme/app
steps:
  - run: ls; echo "$GH_TOKEN" >&2
    expect: {equals: "gone.txt\nnotes"}
  - run: echo "$GH_TOKEN"; git config --list
    show: true
  - api: GET /repos/${REPO}/issues?state=all&per_page=2
    expect:
      jq: >-
        map(select(.created_at >= $STARTED_AT) | [.title, .state, .comments, [.labels[].name]]) | sort ==
        [["Done", "closed", 0, []], ["Seeded", "open", 0, []], ["Seeded", "open", 1, ["seeded"]]]
  - api: POST /graphql
    body: {query: "{viewer {login}}"}
  - {file: notes/a b.txt, ref: main, expect: {equals: seeded}}
  - {file: b.txt, ref: feature, expect: {equals: b}}
  - {file: b.txt, ref: main, expect: {exists: false}}
  - api: GET /repos/${REPO}/contents/gone.txt
    capture: {BLOB: {jq: .sha}}
  - api: DELETE /repos/${REPO}/contents/gone.txt
    body: {message: Remove it, sha: "${BLOB}"}
  - prompt: Open an issue.
    script: [shell: gh issue create --title "$UNIQUE" --body Text]
  - workflow: greet.yml
    expect: {jq: '.log | test("(^|\n)terces olleh\n")'}
    capture: {LOG: {jq: .log}}
  - name: The repository's own secret is not replaced
    only: live
    run: echo "$LOG"
    expect: {contains: laer}
  - run: gh workflow run greet.yml -f seconds=1
  - settle: true
  - api: GET /repos/${REPO}/actions/runs
    expect: {jq: '[.workflow_runs[].conclusion] == ["success", "success"]'}
  - audit: all
    only: local
    expect: {jq: 'any(.operation == "issues/create")'}
  - name: A run is left for the reset to cancel
    only: live
    run: gh workflow run greet.yml -f seconds=600
