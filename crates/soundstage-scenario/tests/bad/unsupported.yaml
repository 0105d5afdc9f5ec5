repeat: 3
agent: {max_turns: 2}
github:
  repos: {acme/app: {workflows: {}}}
steps:
  - workflow: ci.yml
    inputs: {a: b}
  - api: GET /user
    expect: {judge: Is it polite?}
  - prompt: Hello
    until: 'true'
    script: [{tool: a.b, args: {}}]
