name: File write and roster call in one turn
level: L1
description: One turn uses both the server's tools and the agent's own.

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
  FIRST: cedar-${UNIQUE}
  SECOND: dune-${UNIQUE}

steps:
  - tool: chat.join_room
    args: {room: lobby, participants: ['${FIRST}', '${SECOND}', assistant]}
  - name: The agent writes the roster down
    prompt: >-
      ${ROLE} Find out who is in the room "lobby". With your own file tool, write their names to roster.txt
      in the working folder, one on each line and nothing else. Last, send the names to that room in one message.
    until: any(.tool == "send_message" and .error == null)
    script:
      - tool: chat.list_participants
        args: {room: lobby}
        capture: {NAMES: {jq: '.participants | join("\n")'}}
      - write: {path: roster.txt, text: "${NAMES}\n"}
      - tool: chat.send_message
        args: {room: lobby, sender: assistant, text: '${NAMES}'}
      - say: The roster is in roster.txt.
  - name: The server was asked for the roster
    calls: all
    expect:
      jq: any(.tool == "list_participants" and .arguments.room == "lobby" and .error == null)
  - name: The file has every name
    file: roster.txt
    expect: {matches: ['^${FIRST}$', '^${SECOND}$', '^assistant$']}
  - name: The room was told
    tool: chat.read_messages
    args: {room: lobby}
    expect:
      jq: '.messages | map(select(.sender == "assistant").text) | any(contains($FIRST) and contains($SECOND))'
