github:
  repos:
    acme/app: {from: no-such-folder}
steps:
  - prompt: {file: promt.md}
    script:
      - follow: ${SCENARIO_DIR}/no-such-guide.md
      - follow: prompt.md
      - follow: ${WORKSPACE}/written-later.md
  - prompt: {file: prompt.md}
    script: [{say: Done.}]
