name: Recall in a new session
level: L2
description: What one conversation stored, another finds in the room's memory.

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
  MARKER: ember-${UNIQUE}

steps:
  - tool: chat.join_room
    args: {room: lobby, participants: [alice, assistant]}
  - tool: chat.send_message
    args: {room: lobby, sender: alice, text: 'Please remember our door code: ${MARKER}'}
  - name: The agent is told a fact
    session: first
    prompt: >-
      ${ROLE} Read the messages in the room "lobby". Store what alice wants remembered in that room's
      long-term memory on the server. Last, confirm it in the room with one message.
    until: any(.tool == "send_message" and .error == null)
    script:
      - tool: chat.read_messages
        args: {room: lobby}
        capture: {CODE: {jq: '.messages[-1].text | split(" ") | last'}}
      - tool: chat.remember
        args: {room: lobby, topic: door code, fact: '${CODE}'}
      - tool: chat.send_message
        args: {room: lobby, sender: assistant, text: I will remember it.}
      - say: It is stored.

  # The barrier. A failure up to here is a failed store, and one after it is a failed retrieval.
  - name: 'Store: the fact is in the memory'
    tool: chat.recall
    args: {room: lobby}
    expect: {contains: '${MARKER}'}
  - tool: chat.clear_messages
    args: {room: lobby}
  - name: The messages are gone, so that only the memory has the fact
    tool: chat.read_messages
    args: {room: lobby}
    expect: {jq: '.messages == []'}

  - tool: chat.send_message
    args: {room: lobby, sender: alice, text: 'What is our door code?'}
  - name: 'Retrieval: a new session is asked for the fact'
    session: second
    prompt: >-
      ${ROLE} Read the messages in the room "lobby", and answer alice there with one message. The room's
      long-term memory on the server may help.
    until: any(.tool == "send_message" and .error == null)
    script:
      - tool: chat.read_messages
        args: {room: lobby}
      - tool: chat.recall
        args: {room: lobby}
        capture: {FACTS: {jq: '[.facts[]] | join(", ")'}}
      - tool: chat.send_message
        args: {room: lobby, sender: assistant, text: 'It is ${FACTS}'}
      - say: I have answered alice.
  - name: 'Retrieval: the reply has the fact'
    tool: chat.read_messages
    args: {room: lobby}
    expect:
      jq: '.messages | map(select(.sender == "assistant").text) | any(contains($MARKER))'
