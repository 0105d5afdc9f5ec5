# Every key of the format, in a file that is valid.
x-quick: &quick {timeout: 5s, only: local}
name: Café ${AGENT}
description: Uses every key.
tags: smoke
level: 1.10
requires: {commands: [git], env: CI, os: [linux, darwin]}
matrix:
  - {AGENT: builtin, COPIES: 2}
  - {AGENT: elsewhere, na: It has no driver}
env: {TITLE: 'Run ${UNIQUE}', AUTH: 'token ${MALLORY_TOKEN}'}
pass_env: API_KEY
private_tmp: true
network: {allow: example.com}
github:
  users: [octocat, mallory]
  repos:
    acme/app:
      private: true
      files: {run.sh: 'echo ${HOME} $${X}', version: 1.10, .gitkeep: ''}
      labels: bug
      workflows: {ci.yml: {run: 'echo ${GITHUB_SHA}'}}
      issues: [{title: 007, body: '${TITLE}', times: '${COPIES}'}]
    acme/bare:
  apps: {cody: {webhook: 'http://127.0.0.1:3000/'}}
  tolerate: [repos/list-tags]
workspace: acme/app
services:
  my-bot:
    run: serve --port "${MY_BOT_PORT:?}"
    env: {GH_TOKEN: '${MALLORY_TOKEN}'}
    ready: {http: 'http://127.0.0.1:${MY_BOT_PORT}/'}
    idle: {http: 'http://127.0.0.1:${MY_BOT_PORT}/idle'}
    version: serve --version
  db: {run: db, port: 5432, ready: {tcp: '${DB_PORT}'}}
  queue: {run: queue, ready: {log: ^listening}, quiet: 1s}
agent:
  driver: '${AGENT}'
  model: small
  args: [--quiet]
  command: my-agent --acp
  max_turns: 20
  max_tokens: 100000
  mcp:
    notes: {command: [notes, '${NOTES_DIR}'], env: {LEVEL: debug}}
    remote: {url: 'http://127.0.0.1:${DB_PORT}/mcp', headers: {Authorization: 'Bearer ${API_KEY}'}}
models: {triage: {script: [{say: 'At ${TRIAGE_MODEL_URL}'}]}}
judge: {url: 'https://example.com/v1', api: anthropic, model: large, key_env: JUDGE_KEY}
timeout: 2m
repeat: 3
min_pass: 2
steps:
  - <<: *quick
    run: true
    id: start
    name: First
    as: mallory
    env: {MODE: fast}
    unchanged: run.sh
    expect: {exit: 0, equals: '', stderr: {equals: a, contains: 403, lacks: [no], matches: a+, jq: .}}
  - prompt: {file: '${WORKSPACE}/prompt.md'}
    session: second
    script:
      - shell: date
        capture: {DAY: {matches: '\d+'}}
      - write: {path: day, text: '${DAY}'}
      - follow: {file: '${WORKSPACE}/guide.md', until: Next, skip: sudo}
      - {tool: notes.add, args: {text: '${DAY}'}}
      - say: Done.
    until: length > 0
    expect: {judge: It is polite.}
  - transcript: last
  - usage: all
  - {calls: {since: start}, expect: {jq: 'any(.server == "notes")'}}
  - tool: remote.list
  - restart: notes
  - phase: Row ${N}
    each: [{N: 1}, {N: 2}]
    env: {LABEL: 'row ${N}'}
    if: $N > 0
    steps:
      - api: POST /repos/${REPO}/issues
        body: {title: '${LABEL}', milestone: '${N}', version: 1.10, draft: false}
        within: 1s
        expect: {status: 2xx, contains: a, lacks: b, matches: c}
        capture: {ISSUE: {jq: .number}}
  - fault: {actor: cody, status: 502, times: 2, delay: 1s, lands: true}
  - fault: {operation: pulls/create, drop: true}
  - fault: {rate_limit: secondary, retry_after: 2s}
  - fault: {lazy_mergeability: true}
  - fault: {search_lag: 1m}
  - clock: +1h
  - deliver: {app: cody, event: issues, payload: {action: opened}, signed: false}
  - stop: db
  - start: db
  - restart: db
  - redeliver: last
  - {workflow: ci.yml, inputs: {dry-run: true}}
  - settle: true
  - {deliveries: all, show: length}
invariants:
  - file: notes/${ISSUE}
    ref: main
    repo: acme/bare
    expect: {exists: false}
teardown:
  - audit: {since: start}
    expect: {jq: 'any(.operation == "git/push")'}
  - {run: ls, cwd: docs}
