# Merged plans are regression tests. The usual test command does not find files with their names.
regression:
  name: Run ${{ matrix.name }} on ${{ matrix.os }}
  needs: plans
  if: fromJSON(needs.plans.outputs.found).regression[0]
  strategy:
    fail-fast: false
    matrix:
      include: ${{ fromJSON(needs.plans.outputs.found).regression }}
  runs-on: ${{ matrix.os }}
  timeout-minutes: 30
  steps:
    @checkout@
    @toolchain@
    @xvfb@
    @dependencies@
    - name: Run the plan
      env:
        PLAN: ${{ matrix.plan }}
      run: |
        @regression@

