steps:
  - run: ls
    expect: {matches: "\d+"}
