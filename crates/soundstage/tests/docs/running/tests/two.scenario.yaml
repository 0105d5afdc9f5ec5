name: Greets
matrix: {WHO: [copilot, claude]}
steps:
  - {run: echo "$WHO", expect: {equals: copilot}}
