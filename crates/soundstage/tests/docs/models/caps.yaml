# THE BLOCK
steps:
  - {prompt: Say hello., script: [say: Hello.]}
