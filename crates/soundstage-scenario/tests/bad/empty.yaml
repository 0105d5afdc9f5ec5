matrix: {A: []}
steps:
  - run: ls
    expect:
    unchanged: []
  - run: ls
    expect: {contains: '', jq: [], stderr: {}}
  - phase: Nothing
    each: []
    steps: []
  - prompt: Hello
    script: []
