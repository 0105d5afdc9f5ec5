steps:
  - run: "$TOOL" --version
