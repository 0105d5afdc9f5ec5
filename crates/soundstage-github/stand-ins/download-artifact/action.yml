name: Download a build artifact
description: Soundstage's offline stand-in for actions/download-artifact.
inputs:
  name: {default: ''}
  artifact-ids: {default: ''}
  pattern: {default: ''}
  path: {default: ''}
  merge-multiple: {default: 'false'}
  github-token: {default: ''}
  repository: {default: '${{ github.repository }}'}
  run-id: {default: '${{ github.run_id }}'}
  skip-decompress: {default: 'false'}
  job-token: {default: '${{ github.token }}'}
runs:
  using: node20
  main: main.cjs
