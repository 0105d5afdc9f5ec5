# THE BLOCK
steps:
  - {api: GET /repos/acme/app/actions/secrets/ANTHROPIC_BASE_URL}
  - run: |
      curl -fsS "$TRIAGE_MODEL_URL/v1/messages" -H 'content-type: application/json' -d '{
        "model": "any", "max_tokens": 100, "messages": [{"role": "user", "content": "Triage"}],
        "tools": [{"name": "Bash", "input_schema": {"type": "object", "properties": {"command": {"type": "string"}}}}]}'
    expect: {contains: tool_use}
