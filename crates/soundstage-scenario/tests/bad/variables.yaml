name: Run ${STARTED_AT}
matrix: {N: [1, 2]}
pass_env: [GH_TOKEN]
env:
  LATE: Bearer ${GH_TOKEN}
  UNIQUE: fixed
  bad-name: x
github:
  repos:
    acme/app: {description: '${LATE}', files: {a.sh: 'echo ${NOT_LOOKED_AT}'}}
steps:
  - run: echo "${NOT_LOOKED_AT:-}"
    env: {MINE: x}
    expect:
      equals: |
        first line
        ${WORKSPAC}
  - file: ${MINE}/${REPO}
    expect: {jq: '. == $LATER'}
    capture: {LATER: {jq: .}}
  - phase: Row ${B}
    each: [{B: 1}, {C: 2}]
    steps:
      - file: ${N:-1}
  - prompt: Hello
    script:
      - say: ${SEEN}
      - shell: date
        capture: {SEEN: {matches: .+}}
  - file: ${SEEN}
