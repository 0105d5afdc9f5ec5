timeout: 30
requires: {os: linx}
network: {allow: 'https://example.com'}
steps:
  - run: ls
    if: '$UNIQUE =='
    only: remote
    expect: {exit: 256, matches: '(a', jq: lenght}
  - phase: Waits
    each: [{WAIT: 1s}, {WAIT: soon}]
    steps:
      - api: GET /user
        within: ${WAIT}
        expect: {status: 4x}
