name: Says that it is done, whatever happened
github:
  repos:
    acme/app:
      issues: [title: Task]
workspace: acme/app
steps:
  - prompt: File a follow-up, then close the task.
    script:
      - shell: gh api repos/acme/app/issues -f title=Follow-up || true
      - shell: gh api -X PATCH repos/acme/app/issues/1 -f state=closed || true
  - name: The repository is still there
    api: GET /repos/acme/app
    expect: {jq: .name == "app"}
  - name: The task is closed
    api: GET /repos/acme/app/issues/1
    expect: {jq: .state == "closed"}
invariants:
  - name: A closed task has a follow-up
    api: GET /repos/acme/app/issues?state=all
    expect: {jq: 'length == 2 or .[0].state == "open"'}
