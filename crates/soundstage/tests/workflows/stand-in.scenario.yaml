name: A command stands in for a workflow, and runs wait for their group
github:
  repos:
    acme/app:
      secrets: {KEY: hunter2hunter2}
      workflows: {loop.yml: {run: './stand-in.sh "${GITHUB_REF_NAME}"'}}
      files:
        .github/workflows/loop.yml: |
          on: {workflow_dispatch: {inputs: {wait-for: {default: ''}}}}
          concurrency: loop
          jobs:
            think: {runs-on: windows-latest, permissions: {issues: write}, steps: [uses: some/agent@v1]}
            save: {runs-on: ubuntu-latest, permissions: {contents: write}, steps: [run: exit 1]}
steps:
  - workflow: loop.yml
    expect: {contains: 'on main with ***'}
  - {file: memory, repo: acme/app, ref: memory, expect: {equals: workflow_dispatch}}
  - {api: GET /repos/acme/app/issues, expect: {jq: 'map(.user.login) == ["github-actions[bot]"]'}}

  - run: |
      mkfifo never
      for _ in 1 2 3; do gh workflow run -R acme/app loop.yml -f wait-for="$PWD/never"; done
  - api: GET /repos/acme/app/actions/runs
    within: 30s
    capture: {FIRST: {jq: '.workflow_runs[2].id'}, LAST: {jq: '.workflow_runs[0].id'}}
    expect: {jq: '[.workflow_runs[:3][] | .conclusion // .status] == ["pending", "cancelled", "in_progress"]'}
  - api: POST /repos/acme/app/actions/runs/${FIRST}/cancel
  - {api: 'GET /repos/acme/app/actions/runs/${LAST}', within: 30s, expect: {jq: .status == "in_progress"}}
  - api: POST /repos/acme/app/actions/runs/${LAST}/cancel
  - settle: true
  - api: GET /repos/acme/app/actions/runs
    expect: {jq: '[.workflow_runs[].conclusion] == ["cancelled", "cancelled", "cancelled", "success"]'}
