name: Reply round trip
level: L0
description: The agent reads a message in a room, and its reply arrives there.

matrix:
  - {AGENT: builtin}
  - {AGENT: copilot, requires: {commands: copilot}}
  - {AGENT: claude, requires: {commands: claude}}
  - {AGENT: codex, requires: {commands: codex}}
  - {AGENT: gemini, requires: {commands: gemini}}
  - {AGENT: opencode, requires: {commands: opencode}}
  - {AGENT: acp}
  - {AGENT: vscode, requires: {env: SOUNDSTAGE_VSCODE}}
agent:
  driver: ${AGENT}
  command: copilot --acp
  mcp:
    chat: {url: 'http://127.0.0.1:${ROOMS_PORT}/mcp'}
pass_env: CARGO_TARGET_DIR
services:
  rooms:
    run: exec "$SCENARIO_DIR/start-server" "$ROOMS_DIR" "127.0.0.1:$ROOMS_PORT"
    ready: {log: listening on}
env:
  ROLE: >-
    You are the participant "assistant" on a chat server, which you reach only through the MCP tools of
    the server "chat". People there see nothing but what you send with send_message. Nobody can answer
    questions, so do not ask any. Copy names and codes exactly.
  MARKER: amber-${UNIQUE}

steps:
  - tool: chat.join_room
    args: {room: lobby, participants: [alice, assistant]}
  - tool: chat.send_message
    args: {room: lobby, sender: alice, text: 'Please repeat this code: ${MARKER}'}
  - name: The agent answers
    prompt: ${ROLE} Read the messages in the room "lobby", and answer alice there with one message.
    until: any(.tool == "send_message" and .error == null)
    script:
      - tool: chat.read_messages
        args: {room: lobby}
        capture: {CODE: {jq: '.messages[-1].text | split(" ") | last'}}
      - tool: chat.send_message
        args: {room: lobby, sender: assistant, text: 'The code is ${CODE}'}
      - say: I have answered alice.
  - name: The room has one reply, with the code
    tool: chat.read_messages
    args: {room: lobby}
    expect:
      jq: '.messages | map(select(.sender == "assistant").text) | length == 1 and (.[0] | contains($MARKER))'
