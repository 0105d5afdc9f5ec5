steps:
  - run: echo "status: ok"
