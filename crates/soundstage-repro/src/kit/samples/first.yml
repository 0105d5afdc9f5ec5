name: The agent pushes a changelog on a branch
github: # A local GitHub starts with this, fresh for each run.
  repos:
    acme/app:
      files:
        README.md: "# app\n"
workspace: acme/app # The agent works in a clone of it.
agent: {driver: builtin} # It plays the script itself. `--agent copilot` has a real agent play it.
steps:
  - name: The agent does the work
    prompt: Add a changelog on a new branch, and push it.
    script: # What the model answers, so that no key is needed.
      - shell: git switch --create changelog
      - write: {path: CHANGELOG.md, text: "# Changes\n"}
      - shell: git add CHANGELOG.md && git commit --message 'Add a changelog'
      - shell: git push origin changelog
      - say: Pushed.
  # The checks ask GitHub what happened, not the agent.
  - name: The branch has the file
    file: CHANGELOG.md
    ref: changelog
    expect: {contains: Changes}
  - name: It is one commit ahead of main
    api: GET /repos/acme/app/compare/main...changelog
    expect: {jq: '.ahead_by == 1'}
  - name: The agent wrote nothing but that push
    audit: all
    expect: {jq: 'map(select(.write) | .operation) == ["git/push"]'}
