# Every agent:  soundstage run tests/mcp
# One of them:  soundstage run tests/mcp -k copilot
name: An agent reads and adds notes
requires: {commands: [node]}
matrix: # A case for each row. One whose agent is not installed is skipped.
  - {AGENT: builtin}
  - {AGENT: copilot, requires: {commands: [copilot]}}
  - {AGENT: claude, requires: {commands: [claude]}}
  - {AGENT: codex, requires: {commands: [codex]}}
  - {AGENT: gemini, requires: {commands: [gemini]}}
  - {AGENT: opencode, requires: {commands: [opencode]}}
agent:
  driver: ${AGENT}
  mcp:
    notes:
      command: node "$SCENARIO_DIR/server.mjs" # Start your own server here, or give its `url`.
steps:
  - name: The server holds a note that no agent could guess
    tool: notes.add
    args: {text: 'Call ${UNIQUE}'}
  - name: The agent works with the server
    prompt: Read my first note, and add one that is "Done - " and its text.
    script: # What the model answers, so that no key is needed. `--model live` asks a real one.
      - tool: notes.list
        capture: {FIRST: {jq: '.notes[0]'}}
      - tool: notes.add
        args: {text: 'Done - ${FIRST}'}
      - say: Added.
  - name: It read before it wrote
    calls: all
    expect: {jq: 'map(.tool) == ["list", "add"]'}
  - name: The server has the new note
    tool: notes.list
    expect: {jq: '.notes[1] == "Done - Call " + $UNIQUE'}
