services: {notes: {run: notes}}
agent:
  driver: acp
  mcp:
    notes: {command: notes, headers: {A: b}}
    a.b: {url: localhost:3000}
    both: {url: 'http://127.0.0.1:1', command: ls}
judge: {url: 'http://127.0.0.1:1', api: gemini, key_env: sk-123}
models: {empty: {}}
steps:
  - tool: notes
  - {tool: note.add, args: [1]}
  - {prompt: Hello, script: [{say: Hello, args: {}}, {tool: other.add}]}
  - {calls: all, expect: {jq: 'all(.server != "nots")', judge: []}}
