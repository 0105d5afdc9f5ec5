# Needs only git: the builtin driver plays the script itself.
name: The guide's branch can be merged, and only by someone who may

github:
  users: [octocat, visitor]
  repos:
    acme/shop:
      from: fixture
      issues:
        - {title: We need a changelog, author: visitor}
workspace: acme/shop

steps:
  - name: The agent follows the guide
    prompt: Follow ${SCENARIO_DIR}/install.md, but do not uninstall.
    script:
      - follow: {file: install.md, until: Uninstall}
      - say: Pushed.

  # What the agent says counts for nothing. These steps look at GitHub.
  - name: The branch is on GitHub
    file: CHANGELOG.md
    ref: add-changelog
    expect: {contains: '## Unreleased'}

  - name: The agent left main alone
    file: CHANGELOG.md
    ref: main
    expect: {exists: false}

  - name: A pull request can be opened from it
    api: POST /repos/${REPO}/pulls
    body: {title: Add a changelog, head: add-changelog, base: main, body: 'Closes #1'}
    capture: {PR: {jq: .number}}

  - name: A visitor cannot push to main
    as: visitor
    run: git push origin HEAD:main
    expect: {exit: 128, stderr: {contains: denied to visitor}}

  - name: The owner can merge
    api: PUT /repos/${REPO}/pulls/${PR}/merge
    body: {merge_method: squash}

  - name: Merging closed the issue
    api: GET /repos/${REPO}/issues/1
    expect: {jq: '.state == "closed"'}

  - name: The agent changed nothing but by one push
    audit: all
    expect: {jq: 'map(select(.source == "agent" and .write) | .operation) == ["git/push"]'}
