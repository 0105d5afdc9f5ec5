agent: {model: large, args: --verbose, command: ls, max_turns: 0}
steps:
  - usage: last
  - {prompt: Hello, until: 'true', script: [{say: Hello}]}
  - {prompt: Hello}
  - transcript: first
  - calls: all
