steps:
  - run: ls
    name: a
    run: pwd
  - run: ! grep x y
