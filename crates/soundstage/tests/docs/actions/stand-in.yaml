# THE BLOCK
      files:
        .github/workflows/loop.lock.yml: |
          on: workflow_dispatch
          jobs: {loop: {runs-on: windows-latest, steps: [run: exit 1]}}
workspace: acme/app
steps:
  - run: |
      printf '#!/bin/sh\necho Stood in\n' > stand-in.sh
      chmod +x stand-in.sh
      git add . && git commit -m 'Add a stand-in' && git push
  - {workflow: loop.lock.yml, expect: {jq: '.log | contains("Stood in")'}}
