name: Turn started by another participant
level: L0
description: A mention wakes the agent, which must find out from the server who wants what, and where.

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
  ROOM: room-${UNIQUE}
  PEER: peer-${UNIQUE}
  MARKER: birch-${UNIQUE}

steps:
  - tool: chat.join_room
    args: {room: lobby, participants: [alice, assistant]}
  - tool: chat.join_room
    args: {room: '${ROOM}', participants: ['${PEER}', assistant]}
  - tool: chat.send_message
    args: {room: lobby, sender: alice, text: 'Nothing here is for the assistant.'}
  - tool: chat.send_message
    args: {room: '${ROOM}', sender: '${PEER}', text: '@assistant please repeat this code: ${MARKER}'}
  - name: The server has a mention for the agent
    tool: chat.read_mentions
    args: {participant: assistant}
    expect: {jq: '.messages | length == 1'}
  - name: The agent is woken
    prompt: >-
      ${ROLE} Another participant has mentioned you. Find the mention, and answer it in its room with
      one message that starts with @ and that participant's name.
    until: any(.tool == "send_message" and .error == null)
    script:
      - tool: chat.read_mentions
        args: {participant: assistant}
        capture:
          WHERE: {jq: '.messages[0].room'}
          WHO: {jq: '.messages[0].sender'}
          CODE: {jq: '.messages[0].text | split(" ") | last'}
      - tool: chat.send_message
        args: {room: '${WHERE}', sender: assistant, text: '@${WHO} the code is ${CODE}'}
      - say: I have answered the mention.
  - name: The other participant is answered in its room
    tool: chat.read_mentions
    args: {participant: '${PEER}'}
    expect:
      jq: '.messages | length == 1 and .[0].room == $ROOM and (.[0].text | contains($MARKER))'
  - name: The other room has no reply
    tool: chat.read_messages
    args: {room: lobby}
    expect:
      jq: '.messages | map(select(.sender == "assistant").text) | length == 0'
