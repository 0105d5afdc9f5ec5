# Tests the install guide against a local GitHub. It needs no secret.
name: Install test

on:
  pull_request:

permissions:
  contents: read

jobs:
  offline:
    name: Install test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      @install@
      - name: Run the scenario
        run: soundstage run tests/install --fail-on-skip
      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: install-test
          path: soundstage-out
          if-no-files-found: ignore
