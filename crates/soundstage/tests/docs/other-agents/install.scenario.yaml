steps:
  - {prompt: Say hello., script: [shell: echo Hello > said]}
  - {file: said, expect: {equals: Hello}}
