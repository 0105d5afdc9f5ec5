name: Save a cache
description: Soundstage's offline stand-in for actions/cache/save.
inputs:
  path: {default: ''}
  key: {default: ''}
  job-token: {default: '${{ github.token }}'}
runs:
  using: node20
  main: main.cjs
