"""An ACP agent with no model, for what real ones do not do on demand.

Its arguments are its capabilities: `load`, `resume`, `http` or `sse`. A prompt is a verb and the rest.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from mcp_client import Client

CAN = sys.argv[1:]
SERVERS: list[dict[str, Any]] = []


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask(method: str, **params: Any) -> Any:
    send(id="ours", method=method, params=params)
    return json.loads(sys.stdin.readline())


def update(session: str, kind: str, **fields: Any) -> None:
    params = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
    send(method="session/update", params=params)


def say(session: str, text: str) -> None:
    for chunk in (text[:2], text[2:]):
        update(session, "agent_message_chunk", content={"type": "text", "text": chunk})


def history(session: str) -> Path:
    return Path.home() / f"{session}.history"


def run(session: str, command: str) -> str:
    say(session, "Running it.")
    update(session, "tool_call", toolCallId="t1", title="shell")
    update(session, "invented_next_year")
    kinds = ["reject_once", "allow_always", "allow_once"]
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
    call = {"toolCallId": "t1"}
    answer = ask("session/request_permission", sessionId=session, toolCall=call, options=options)
    assert answer["result"]["outcome"] == {"outcome": "selected", "optionId": "allow_once"}
    assert ask("fs/read_text_file", sessionId=session, path="/x")["error"]["code"] == -32601
    update(session, "tool_call_update", **call, rawInput={"command": command})
    output = subprocess.check_output(command, shell=True, text=True, start_new_session=True).strip()
    content = [{"type": "content", "content": {"type": "text", "text": output}}]
    update(session, "tool_call_update", **call, status="completed", content=content)
    return output


def prompt(session: str, text: str) -> dict[str, Any]:
    verb, _, rest = text.partition(" ")
    earlier = history(session).read_text()
    history(session).write_text(f"{earlier}{verb} ")
    answer: dict[str, Any] = {"stopReason": "end_turn"}
    if verb == "run":
        say(session, run(session, rest))
        say("another session", "Not for this turn.")
    elif verb == "recall":
        say(session, earlier.strip())
    elif verb == "transport":
        say(session, SERVERS[0].get("type", "stdio") + " " + SERVERS[0].get("url", ""))
    elif verb == "shout":
        say(session, Client(SERVERS[0]).call("shout", {"text": rest}))
    elif verb == "answer":
        answer.update(json.loads(rest))
    elif verb == "junk":
        print(rest, end="", flush=True)
    elif verb == "die":
        sys.exit(rest)
    else:
        raise LookupError(f"no verb {verb}")
    return answer


def handle(method: str, params: Any) -> Any:
    if method == "initialize":
        capabilities = {
            "loadSession": "load" in CAN,
            "sessionCapabilities": {"resume": {}} if "resume" in CAN else {},
            "mcpCapabilities": {"http": "http" in CAN, "sse": "sse" in CAN},
        }
        info = {"name": "stand-in", "version": "7.8.9"}
        return {"protocolVersion": 1, "agentCapabilities": capabilities, "agentInfo": info}
    if method == "session/prompt":
        return prompt(params["sessionId"], params["prompt"][0]["text"])
    SERVERS[:] = params.get("mcpServers", [])
    if method == "session/new":
        session = os.urandom(8).hex()
        history(session).touch()
        return {"sessionId": session}
    assert method.removeprefix("session/") in CAN
    say(params["sessionId"], "Said in an earlier turn.")
    return None


while line := sys.stdin.readline():
    request = json.loads(line)
    try:
        send(id=request["id"], result=handle(request["method"], request["params"]))
    except LookupError as error:
        send(id=request["id"], error={"code": -32603, "message": str(error)})
