# Tests the install guide against a real scratch repository, which it force-pushes to and cleans up.
# The repository needs the topic soundstage-scratch. The secret SOUNDSTAGE_LIVE_TOKEN must be able to write to it.
name: Install test (live)

on:
  workflow_dispatch:
    inputs:
      repo:
        description: The scratch repository, as OWNER/NAME
        type: string
        required: true
      keep_state_on_failure:
        description: Leave the repository as it is if the test fails
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: install-test-${{ inputs.repo }}

jobs:
  live:
    name: Install test (live)
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      SCRATCH: ${{ inputs.repo }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      @install@
      - name: Run the scenario
        id: scenario
        env:
          GH_TOKEN: ${{ secrets.SOUNDSTAGE_LIVE_TOKEN }}
          KEEP_STATE_ON_FAILURE: ${{ inputs.keep_state_on_failure }}
        # With exec, the signal of a cancel reaches Soundstage and not only the shell.
        run: exec soundstage run tests/install --github live --repo "$SCRATCH" --fail-on-skip
      - name: Finish the clean-up that a cancel cut short
        if: ${{ always() && steps.scenario.outcome == 'cancelled' }}
        env:
          GH_TOKEN: ${{ secrets.SOUNDSTAGE_LIVE_TOKEN }}
        run: soundstage clean --repo "$SCRATCH"
      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: install-test-live
          path: soundstage-out
          if-no-files-found: ignore
