name: Upload a build artifact
description: Soundstage's offline stand-in for actions/upload-artifact.
inputs:
  name: {default: artifact}
  path: {default: ''}
  if-no-files-found: {default: warn}
  retention-days: {default: ''}
  compression-level: {default: '6'}
  overwrite: {default: 'false'}
  include-hidden-files: {default: 'false'}
  archive: {default: 'true'}
  job-token: {default: '${{ github.token }}'}
runs:
  using: node20
  main: main.cjs
