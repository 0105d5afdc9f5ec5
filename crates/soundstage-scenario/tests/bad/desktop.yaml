github: {users: [octocat]}
agent: {driver: vscode, mcp: {notes: {command: notes}}}
steps:
  - {prompt: Hello, script: [{say: Hello}]}
  - {prompt: Again, until: length > 0}
