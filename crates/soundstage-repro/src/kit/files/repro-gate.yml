# Proves each repro plan that a pull request adds or edits: red without the fix, green with it.
# A pull request that has none passes. Make the job "Repro gate" a required check.
name: Repro gate

on:
  pull_request:

permissions:
  contents: read

env:
  # The judge comes from a release, so that a pull request cannot build its own.
  @shared_settings@
  PLANS: '@glob@'
  BASE: ${{ github.event.pull_request.base.sha }}

defaults:
  run:
    shell: bash

jobs:
  plans:
    name: Find the plans
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      found: ${{ steps.list.outputs.found }}
    steps:
      @checkout@
      @install@
      - name: List the plans
        id: list
        # A plan without a suffix runs on each system that --os names.
        run: |
          found=$(soundstage gate plans --base "$BASE" --head HEAD --plans "$PLANS" --os linux --os windows)
          echo "found=$found" >>"$GITHUB_OUTPUT"

  prove:
    name: Prove ${{ matrix.name }} on ${{ matrix.os }}
    needs: plans
    if: fromJSON(needs.plans.outputs.found).repro[0]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plans.outputs.found).repro }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      @checkout@
      @install@
      @toolchain@
      @xvfb@
      @dependencies@
      - name: Run the gate
        env:
          PLAN: ${{ matrix.plan }}
        run: |
          soundstage gate --base "$BASE" --head HEAD --plans "$PLANS" --only "$PLAN" --out "$RUNNER_TEMP/evidence" \
            @gate@
      - name: Keep both sides' logs
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}-${{ matrix.os }}-${{ strategy.job-index }}
          path: ${{ runner.temp }}/evidence
          if-no-files-found: ignore

  @regression_job@
  # A skipped job would satisfy a required check, so this one always runs and speaks for the others.
  verdict:
    name: Repro gate
    needs: [plans, prove@regression_need@]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Fail unless every job passed or had nothing to do
        env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: |
          echo "$RESULTS"
          [[ $RESULTS != *failure* && $RESULTS != *cancelled* ]]
