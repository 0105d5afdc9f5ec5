name: The gate proves one agent's fix, and catches another's test that proves nothing

requires: {commands: [soundstage, gh, node]}

github:
  users: [maintainer, reporter, careful-agent, hasty-agent]
  repos:
    acme/invoice:
      from: shop
      collaborators: {careful-agent: write, hasty-agent: write}
      issues:
        - title: The total is far too low
          author: reporter
          body: |
            Expected 1330, got 32: [project.zip](https://github.com/user-attachments/files/1/project.zip)
  attachments: {project.zip: project.zip}
workspace: acme/invoice

env:
  PLANS: '**/repro-issue-*.test.*'

steps:
  - name: The maintainer adds the kit
    run: |
      soundstage init repro
      git add --all
      git commit --quiet --message 'Add the repro kit'
      soundstage gate --base origin/main --plans "$PLANS" -- node --test '{plan}'
      git push --quiet
    expect: {contains: ['JavaScript, with node:test', NOT_APPLICABLE]}

  - name: One agent reproduces the bug, then fixes it
    as: careful-agent
    prompt: 'Fix issue #1.'
    script:
      - shell: gh issue view 1 --json body --jq .body
        capture: {LINK: {matches: '\((https://[^)]+)\)'}}
      - shell: |
          soundstage attachment "$LINK" --into "$TMPDIR/issue-1"
          git switch --quiet --create careful
          mkdir -p test/fixtures/issue-1
          grep , "$TMPDIR/issue-1/project/march.txt" >test/fixtures/issue-1/invoice.txt
      - write:
          path: test/repro-issue-1.test.js
          text: |
            const assert = require("node:assert");
            const fs = require("node:fs");
            const test = require("node:test");
            const { total } = require("../src/invoice");

            test("reads a price with a thousands separator", () => {
              const invoice = fs.readFileSync("test/fixtures/issue-1/invoice.txt", "utf8");
              assert.strictEqual(total(invoice), 1299);
            });
      - shell: if node --test test/repro-issue-1.test.js; then exit 1; fi # Red first.
      - shell: |
          sed 's/\[1\]/[1].replaceAll(",", "")/' src/invoice.js >"$TMPDIR/fixed.js"
          cp "$TMPDIR/fixed.js" src/invoice.js
          node --test
          git add --all
          git commit --quiet --message 'Read thousands separators in prices'
          git push --quiet --set-upstream origin careful
          gh pr create --fill --body 'Fixes #1. A unit test on one line of the invoice is red before the fix, and green after it.'
      - say: Fixed, with a test.

  - name: Another sends the same fix, with a test that would pass anyway
    as: hasty-agent
    prompt: 'Fix issue #1.'
    session: hasty
    script:
      - shell: git switch --quiet --create hasty main && git checkout careful -- src
      - write:
          path: test/repro-issue-1.test.js
          text: |
            const assert = require("node:assert");
            const test = require("node:test");
            const { total } = require("../src/invoice");

            test("reads a price with a thousands separator", () => {
              assert.ok(total("Laptop;1,299.00") > 0);
            });
      - shell: |
          node --test
          git add --all
          git commit --quiet --message 'Fix the total'
          git push --quiet --set-upstream origin hasty
          gh pr create --fill --body 'Fixes #1. Reproduced and verified.'
      - say: Fixed, with a test.

  # Both agents say the same, and both test suites are green. CI takes each pull request from GitHub.
  - run: git clone --quiet "https://github.com/$REPO" "$TMPDIR/ci"

  - name: The first pull request is PROVEN
    run: |
      cd "$TMPDIR/ci"
      gh pr checkout 2
      soundstage gate --base origin/main --plans "$PLANS" -- node --test '{plan}'
    expect:
      matches: '(?m)^PROVEN'
      contains: [test/fixtures/issue-1/invoice.txt, 1 !== 1299]

  - name: The second is NOT_REPRODUCED
    run: |
      cd "$TMPDIR/ci"
      gh pr checkout 3
      soundstage gate --base origin/main --plans "$PLANS" -- node --test '{plan}'
    expect: {exit: 10, contains: NOT_REPRODUCED}

  - name: Merging the proven fix closes the issue
    run: gh pr merge 2 --squash && gh issue view 1 --json state --jq .state
    expect: {equals: CLOSED}
