# THE BLOCK
workspace: acme/app
steps:
  - {api: GET /repos/acme/app/actions/secrets/ANTHROPIC_BASE_URL}
  - {api: POST /repos/acme/app/labels, body: {name: bug}}
  - {api: POST /repos/acme/app/issues, body: {title: Crash}}
  - run: claude --print Triage --allowedTools Bash
    env: {ISSUE: 1, ANTHROPIC_BASE_URL: '${TRIAGE_MODEL_URL}', ANTHROPIC_API_KEY: made-up, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1}
  - {api: GET /repos/acme/app/issues/1/labels, expect: {jq: 'map(.name) == ["bug"]'}}
