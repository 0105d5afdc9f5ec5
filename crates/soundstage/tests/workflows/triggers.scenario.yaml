name: Events start the workflows whose filters they pass
# Every job is skipped, so that no time goes into running them.
x-runs: &runs 'GET /repos/acme/app/actions/runs'
github:
  users: [octocat, mallory]
  repos:
    acme/app:
      files:
        .github/workflows/push.yml: |
          on: {push: {branches: [main, 'release/**'], paths: ['src/**', '!src/*.md']}}
          jobs: {a: {if: false, runs-on: ubuntu-latest, steps: [run: 'true']}}
        .github/workflows/tag.yml: |
          on: {push: {tags: ['v[0-9]+']}}
          jobs: {a: {if: false, runs-on: ubuntu-latest, steps: [run: 'true']}}
        .github/workflows/pull.yml: |
          on: {pull_request: {branches: [main]}}
          jobs: {a: {if: false, runs-on: ubuntu-latest, steps: [run: 'true']}}
        .github/workflows/talk.yml: |
          run-name: ${{ github.event_name }} ${{ github.event.action }} by ${{ github.actor }}
          on:
            issues: {types: labeled}
            issue_comment:
            repository_dispatch: {types: [deploy]}
          jobs: {a: {if: false, runs-on: ubuntu-latest, steps: [run: 'true']}}
        .github/workflows/timed.yml: |
          run-name: ${{ github.event.schedule || inputs.level }}
          on:
            schedule: [cron: '*/30 * * * *', cron: '0 0 30 2 *']
            workflow_dispatch:
              inputs:
                level: {type: choice, options: [low, high], required: true}
          jobs: {a: {if: false, runs-on: ubuntu-latest, steps: [run: 'true']}}
      issues: [{title: Seeded, labels: [bug], comments: [{body: Seeded}]}]
workspace: acme/app
steps:
  - {api: *runs, expect: {jq: .total_count == 0}}
  - run: |
      commit() { mkdir -p "$(dirname "$1")"; echo x >>"$1"; git add .; git commit -qm "$2"; git push -q origin HEAD; }
      commit src/a.md Docs
      commit src/a.rs Code
      commit src/a.rs 'Quiet [skip ci]'
      git switch -qc topic; commit src/a.rs Elsewhere
      git tag v1; git tag next; git push -q --tags
      gh pr create --title Topic --body ''
      commit b Again
      gh pr close topic
  - api: *runs
    expect:
      jq: |
        [.workflow_runs | reverse | .[] | [.event, .head_branch, .display_title, .conclusion]] == [
          ["push", "main", "Code", "skipped"], ["push", "v1", "Elsewhere", "skipped"],
          ["pull_request", "topic", "Topic", "skipped"], ["pull_request", "topic", "Topic", "skipped"]]
  - {api: POST /repos/acme/app/issues, body: {title: Plain}}
  - {api: POST /repos/acme/app/issues/1/labels, body: {labels: [ui]}}
  - {api: POST /repos/acme/app/issues/1/comments, body: {body: Hi}, as: mallory}
  - {api: POST /repos/acme/app/dispatches, body: {event_type: other}}
  - {api: POST /repos/acme/app/dispatches, body: {event_type: deploy}}
  - api: GET /repos/acme/app/actions/workflows/talk.yml/runs
    expect:
      jq: |
        [.workflow_runs[].display_title] ==
          ["repository_dispatch deploy by octocat", "issue_comment created by mallory", "issues labeled by octocat"]

  - phase: A dispatch is checked
    each:
      - {BODY: '{"ref": "main"}', WHY: "Required input 'level' not provided"}
      - {BODY: '{"ref": "main", "inputs": {"level": "mid"}}', WHY: not in the list of allowed values}
      - {BODY: '{"ref": "main", "inputs": {"level": "low", "x": "1"}}', WHY: Unexpected inputs provided}
      - {BODY: '{"ref": "gone", "inputs": {"level": "low"}}', WHY: 'No ref found for: gone'}
    steps:
      - run: gh api repos/acme/app/actions/workflows/timed.yml/dispatches --input - <<<"$BODY"
        expect: {exit: 1, contains: '${WHY}'}
  - {api: POST /repos/acme/app/actions/workflows/push.yml/dispatches, body: {ref: main}, expect: {status: 422}}
  - workflow: timed.yml
    inputs: {level: high}
    ref: v1
    expect: {jq: '[.conclusion, .head_branch] == ["skipped", "v1"]'}
  - clock: +2h
  - run: gh workflow disable timed.yml
  - clock: +2h
  - api: GET /repos/acme/app/actions/workflows/timed.yml/runs
    expect: {jq: '[.workflow_runs[].display_title] == ["*/30 * * * *", "high"]'}

  - name: A broken file gives a failed run
    run: |
      printf 'on: push\njobs:\n  a:\n    runs-on: x\n    step: []\n' >.github/workflows/bad.yml
      git add .; git commit -qm Break; git push -q origin HEAD
  - api: GET /repos/acme/app/actions/runs?status=failure
    expect: {jq: '[.workflow_runs[].name] == [".github/workflows/bad.yml"]'}
