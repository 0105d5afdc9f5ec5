github:
  repos:
    acme/app:
      files:
        .github/workflows/release.yml: |
          on: {workflow_dispatch: {inputs: {version: {required: true}}}}
          jobs: {release: {runs-on: ubuntu-latest, steps: [run: echo Published]}}
        .github/workflows/ci.yml: |
          on: push
          jobs: {test: {runs-on: ubuntu-latest, steps: [run: echo Tested]}}
workspace: acme/app
# THE BLOCK
