name: CI
on:
  pull_request:
  workflow_dispatch:
    inputs:
      word: {default: hello}
permissions: {}
jobs:
  build:
    name: 'build: app/core'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache@v4
        with: {path: deps, key: 'deps-${{ github.run_number }}'}
      - name: Compile
        run: mkdir -p deps out/sub; echo "made ${{ inputs.word }}" | tee out/sub/app.txt deps/lib
      - uses: actions/upload-artifact@v4
        with: {name: app, path: out, retention-days: 1}
  flaky:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - name: Try
        run: echo "::warning::attempt $GITHUB_RUN_ATTEMPT"; [ "$GITHUB_RUN_ATTEMPT" != 1 ]
