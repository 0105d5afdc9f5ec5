repeat: 3
agent: {max_turns: 2}
steps:
  - api: GET /user
    expect: {judge: Is it polite?}
  - prompt: Hello
    until: 'true'
    script: [{tool: a.b, args: {}}]
