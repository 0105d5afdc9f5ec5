repeat: 3
agent: {max_turns: 2}
github:
  apps: {cody: {events: []}}
  repos: {acme/app: {workflows: {}}}
services: {bot: {run: serve, quiet: 1s}}
steps:
  - workflow: ci.yml
    inputs: {a: b}
  - api: GET https://example.com/
    expect: {judge: Is it polite?}
  - prompt: Hello
    until: 'true'
    script: [{tool: a.b, args: {}}]
