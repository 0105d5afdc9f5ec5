steps:
  - run: ls
    api: GET /user
  - name: No action
  - run: ls
    expect: {status: 200}
  - api: GET /user
    expect: {exit: 1}
  - file: a
    body: {}
    repo: acme/app
  - file: a
    ref: main
    expect: {exists: false, contains: x}
  - phase: Group
    expect: {contains: x}
  - prompt: Hello
  - api: FETCH /user
  - api: /user
  - api: GET user
  - run: ls
    id: one
  - audit: {since: two}
    id: one
  - run: ls
    id: two
