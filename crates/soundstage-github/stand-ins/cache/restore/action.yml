name: Restore a cache
description: Soundstage's offline stand-in for actions/cache/restore.
inputs:
  path: {default: ''}
  key: {default: ''}
  restore-keys: {default: ''}
  fail-on-cache-miss: {default: 'false'}
  lookup-only: {default: 'false'}
  job-token: {default: '${{ github.token }}'}
runs:
  using: node20
  main: main.cjs
