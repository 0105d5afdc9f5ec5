# THE BLOCK
      files:
        .github/workflows/loop.lock.yml: |
          on: workflow_dispatch
          jobs: {loop: {runs-on: windows-latest, steps: [run: exit 1]}}
steps:
  - {workflow: loop.lock.yml, expect: {jq: '.log | contains("Stood in")'}}
