# The tests add an `agent` block. Nothing here says what the model will do: provider.py decides.
github: {repos: {acme/app: {}}}
workspace: acme/app
steps:
  - prompt: 'Task work: mark ${UNIQUE} in ${WORKSPACE} now'
    capture: {SHORT: {matches: '^Made ([0-9a-f]{7})$'}}
  - run: |
      test "$(git rev-parse --short=7 HEAD)" = "$SHORT"
      test "$(cat note.txt)" = "$UNIQUE $(git rev-parse HEAD) \${KEPT}"
  - calls: all
    expect: {jq: 'map(.arguments.text) == ["héllo"]'}
  - audit: all
    expect: {jq: 'map(select(.source == "agent") | .path) == ["/user"]'}
  - transcript: last
    expect:
      jq:
        - '[.[] | select(.type == "message")] | map(.text) == ["Looking.", "Made \($SHORT)"]'
        - 'map(select(.type == "tool_call").id) | length == 5'
        - '(map(select(.type == "tool_call").id) | sort) == (map(select(.type == "tool_result").id) | sort)'
  - usage: last
    expect: {jq: '.input_tokens >= 400 and .input_tokens == 10 * .output_tokens'}
  - prompt: 'Task recall: mark ${UNIQUE} in ${WORKSPACE} now'
    expect: {equals: 'Made ${SHORT}'}
