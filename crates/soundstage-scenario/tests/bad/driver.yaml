agent: {model: large, args: --verbose}
steps: [{prompt: Hello, script: [{say: Hello}]}]
