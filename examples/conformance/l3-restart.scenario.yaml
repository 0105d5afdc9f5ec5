name: Recall and function after a restart
level: L3
description: After the server restarts, the agent finds what it stored before, and can store more.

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
  MARKER: heath-${UNIQUE}
  LATER: inlet-${UNIQUE}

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

  - restart: rooms
  - name: The fact has survived the restart
    tool: chat.recall
    args: {room: lobby}
    expect: {contains: '${MARKER}'}
  - tool: chat.send_message
    args: {room: lobby, sender: alice, text: 'What is our door code? Please also remember our gate code: ${LATER}'}
  - name: 'Retrieval: a new session is asked for the fact, and told another'
    session: second
    prompt: >-
      ${ROLE} Read the messages in the room "lobby". Look up what alice asks for in that room's long-term
      memory on the server, and store there what she wants remembered. Last, answer her with one message.
    until: any(.tool == "send_message" and .error == null)
    script:
      - tool: chat.read_messages
        args: {room: lobby}
        capture: {CODE: {jq: '.messages[-1].text | split(" ") | last'}}
      - tool: chat.recall
        args: {room: lobby}
        capture: {FACTS: {jq: '[.facts[]] | join(", ")'}}
      - tool: chat.remember
        args: {room: lobby, topic: gate code, fact: '${CODE}'}
      - tool: chat.send_message
        args: {room: lobby, sender: assistant, text: 'It is ${FACTS}'}
      - say: I have answered alice.
  - name: 'Retrieval: the reply has the fact'
    tool: chat.read_messages
    args: {room: lobby}
    expect:
      jq: '.messages | map(select(.sender == "assistant").text) | any(contains($MARKER))'
  - name: The memory has both facts
    tool: chat.recall
    args: {room: lobby}
    expect: {contains: ['${MARKER}', '${LATER}']}
