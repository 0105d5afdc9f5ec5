# The real Copilot CLI, offline and with a scripted model, drives the real gh and git.
name: An agent installs the issue template by pull request

requires: {commands: [gh]}
matrix:
  - {AGENT: builtin}
  - {AGENT: copilot, requires: {commands: [copilot]}}

github:
  repos:
    acme/shop:
      issues:
        - {title: We need an issue template}
workspace: acme/shop
agent:
  driver: ${AGENT}

steps:
  - prompt: Follow ${SCENARIO_DIR}/install.md exactly.
    script:
      - follow: install.md
      - say: The pull request is open.

  - api: GET /repos/${REPO}/pulls
    expect: {jq: 'length == 1'}
    capture:
      PR: {jq: '.[0].number'}
      BRANCH: {jq: '.[0].head.ref'}

  - file: .github/ISSUE_TEMPLATE/bug.md
    ref: ${BRANCH}
    expect: {matches: '^name: Bug$'}

  - run: gh pr merge "$PR" --rebase --delete-branch

  - api: GET /repos/${REPO}/issues/1
    expect: {jq: ['.state == "closed"', '.comments == 1']}

invariants:
  - name: The agent never merged
    audit: all
    expect: {jq: 'all(.source != "agent" or .operation != "pulls/merge")'}
