tags: {a: b}
na: false
env: [A=1]
github:
  repos:
    acme/app:
      private: maybe
      collaborators: {octocat: raed}
      issues: [{number: one, title: [Crash]}]
steps:
  - run: [ -f x ]
  - echo hello
  - run:
  - run: ls
    timeout: [1s]
    capture: {ID: .id}
  - audit: everything
teardown:
  run: ls
