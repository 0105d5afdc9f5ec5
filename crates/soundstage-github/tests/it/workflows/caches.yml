on:
  pull_request:
  workflow_dispatch:
    inputs:
      key: {}
jobs:
  cache:
    runs-on: ubuntu-latest
    permissions: {}
    env:
      KEY: ${{ inputs.key || 'deps-pull' }}
      PATHS: |
        deps
        ~/.tool
    steps:
      - uses: actions/cache/restore@v4
        id: restore
        with: {path: '${{ env.PATHS }}', key: '${{ env.KEY }}', restore-keys: deps-}
      - uses: actions/cache/restore@v4
        continue-on-error: true
        with: {path: other, key: '${{ env.KEY }}', lookup-only: true, fail-on-cache-miss: true}
      - run: |
          echo "got: ${{ steps.restore.outputs.cache-matched-key }}/${{ steps.restore.outputs.cache-hit }}/$(deps/say)/$(cat ~/.tool)."
          mkdir -p deps
          echo "echo $GITHUB_RUN_NUMBER" >deps/say
          chmod +x deps/say
          echo "$GITHUB_REF_NAME" >~/.tool
      - uses: actions/cache/save@v4
        with: {path: '${{ env.PATHS }}', key: '${{ env.KEY }}'}
