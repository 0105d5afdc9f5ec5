name: Greets
level: L1
matrix:
  - {AGENT: builtin}
  - {AGENT: in-house, na: It has no command line}
agent:
  driver: ${AGENT}
steps:
  - prompt: Say hello.
    script: [say: Hello.]
