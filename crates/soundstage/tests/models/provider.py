"""A provider on loopback that speaks the four wires in small pieces, as real ones do.

It prints its port, takes only the key that is its argument, and ends with its standard input.
Its model works from the prompt and the tools' results. A path that starts with `/fault-NAME` misbehaves.
"""

import json
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = Any
INPUT, OUTPUT = 100, 10


@dataclass
class Tool:
    name: str
    namespace: str | None
    arguments: list[str]


@dataclass
class Answer:
    text: str
    calls: list[tuple[Tool, Json]] = field(default_factory=list)


def tools_in(value: Json, namespace: str | None = None) -> Iterator[Tool]:
    for tool in value or []:
        inner = tool.get("functionDeclarations") or tool.get("tools")
        if inner:
            yield from tools_in(inner, tool.get("name"))
            continue
        tool = tool.get("function", tool)
        keys = ("parameters", "input_schema", "parametersJsonSchema")
        schema: Json = next((tool[key] for key in keys if key in tool), {})
        if "name" in tool:
            yield Tool(tool["name"], namespace, list(schema.get("properties", [])))


class Hands:
    """Makes calls of whichever tools are on offer. Codex may offer only one that takes JavaScript."""

    def __init__(self, tools: list[Tool]) -> None:
        self.tools = tools

    def find(self, pattern: str) -> Tool | None:
        return next((tool for tool in self.tools if re.fullmatch(pattern, tool.name)), None)

    def javascript(self, name: str, arguments: Json, member: str) -> tuple[Tool, Json]:
        tool = self.find("exec")
        assert tool, self.tools
        return tool, f"text((await tools.{name}({json.dumps(arguments)})).{member});"

    def shell(self, command: str, hasty: bool = False) -> tuple[Tool, Json]:
        tool = self.find("[bB]ash|exec_command|run_shell_command|run_command")
        if not tool:
            return self.javascript("exec_command", {"cmd": command}, "output")
        known = {"command": command, "cmd": command, "description": "Work"}
        wait = {"yield_time_ms": 250 if hasty else 30000}
        return tool, {key: it for key, it in (known | wait).items() if key in tool.arguments}

    def write(self, path: str, text: str) -> tuple[Tool, Json]:
        tool = self.find("create|[wW]rite|write_file")
        if not tool:
            return self.shell(f"printf '%s' '{text}' >'{path}'")
        known = dict.fromkeys(["path", "file_path", "filePath"], path)
        known |= dict.fromkeys(["file_text", "content"], text)
        return tool, {key: it for key, it in known.items() if key in tool.arguments}

    def shout(self, text: str) -> tuple[Tool, Json]:
        tool = self.find(".*shout")
        if not tool:
            return self.javascript("mcp__notes__shout", {"text": text}, "content[0].text")
        return tool, {"text": text}


ASKED: dict[str, int] = {}


def think(tools: list[Tool], body: str) -> Answer:
    prompts = re.findall(r"Task (\w+): mark (\w+) in (\S+) now", body)
    if not prompts or not tools:
        return Answer(f"Seen {prompts[-1][1]}" if prompts else "A title")
    task, mark, folder = prompts[-1]
    step = ASKED[task + mark] = ASKED.get(task + mark, -1) + 1
    hands = Hands(tools)
    commit = "".join(re.findall(r"head is ([0-9a-f]{40})", body)[:1])
    committing = f"git commit --allow-empty -m {mark} && git log -1 --format='head is %H, of %cd'"
    match task, step:
        case "work", 0:
            return Answer("Looking.", [hands.shell(committing), hands.shout("héllo")])
        case "work", 1:
            asking = 'echo "$GH_TOKEN $GITHUB_API_URL"; env >"$SCENARIO_DIR/env"; gh api user --jq .login'
            note = hands.write(f"{folder}/note.txt", f"{mark} {commit} ${{KEPT}}")
            return Answer("", [note, hands.shell(asking)])
        case "work", 2:
            return Answer("", [hands.shell(f"git log -1 --format=%s {commit[:9]}; exit 3")])
        case "work" | "recall", _:
            return Answer(f"Made {commit[:7]}")
        case "read", 0:
            return Answer("", [hands.shell('cat "$SCENARIO_DIR/facts"')])
        case "slow", 0:
            return Answer("", [hands.shell("until [ -e go ]; do sleep 0.1; done; echo over", True)])
        case "slow", _ if "over\\n" not in body:
            waiter, session = hands.find("write_stdin"), re.findall(r"session ID (\d+)", body)[-1]
            assert waiter
            return Answer("", [(waiter, {"session_id": int(session), "yield_time_ms": 250})])
        case "loop", _:
            return Answer("", [hands.shell(f"echo {step}")])
    return Answer("Done")


def pieces(value: Json) -> list[str]:
    text = value if isinstance(value, str) else json.dumps(value)
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def call_id(index: int) -> str:
    return f"real_{sum(ASKED.values()) + len(ASKED)}_{index}"


def chat(answer: Answer, streams: bool) -> Iterator[Json]:
    def chunk(delta: Json, finish: str | None = None) -> Json:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": choices}

    usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    finish = "tool_calls" if answer.calls else "stop"
    calls: list[Json] = [
        {"id": call_id(n), "type": "function", "function": {"name": tool.name, "arguments": ""}}
        for n, (tool, _) in enumerate(answer.calls)
    ]
    if not streams:
        for call, (_, arguments) in zip(calls, answer.calls):
            call["function"]["arguments"] = json.dumps(arguments)
        message = {"role": "assistant", "content": answer.text, "tool_calls": calls}
        yield {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}
        return
    yield chunk({"role": "assistant"})
    yield from (chunk({"content": piece}) for piece in pieces(answer.text))
    for index, (call, (_, arguments)) in enumerate(zip(calls, answer.calls)):
        yield chunk({"tool_calls": [call | {"index": index}]})
        for piece in pieces(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, finish)
    yield chunk({}) | {"choices": [], "usage": usage}
    yield "[DONE]"


def responses(answer: Answer, _streams: bool) -> Iterator[Json]:
    content = [{"type": "output_text", "text": answer.text, "annotations": []}]
    items: list[Json] = [{"type": "reasoning", "summary": []}]
    items += [{"type": "message", "role": "assistant", "content": content}] if answer.text else []
    for index, (tool, arguments) in enumerate(answer.calls):
        item: Json = {"type": "function_call", "arguments": json.dumps(arguments)}
        if isinstance(arguments, str):
            item = {"type": "custom_tool_call", "input": arguments}
        item |= {"namespace": tool.namespace} if tool.namespace else {}
        items.append(item | {"name": tool.name, "call_id": call_id(index)})
    response = {"id": "r", "object": "response", "model": "m", "output": []}
    yield {"type": "response.created", "response": response}
    for index, item in enumerate(items):
        item |= {"id": f"item_{call_id(index)}", "status": "completed"}
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        for piece in pieces(answer.text if item["type"] == "message" else ""):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.output_text.delta", "delta": piece} | place
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    done = {"status": "completed", "output": items, "usage": usage}
    yield {"type": "response.completed", "response": response | done}


def messages(answer: Answer, _streams: bool) -> Iterator[Json]:
    usage = {"input_tokens": INPUT - 60, "cache_read_input_tokens": 60, "output_tokens": 1}
    message = {"id": call_id(9), "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "ping"}
    blocks: list[tuple[Json, str, str, Json]] = []
    if answer.text:
        blocks.append(({"type": "text", "text": ""}, "text_delta", "text", answer.text))
    for index, (tool, arguments) in enumerate(answer.calls):
        block = {"type": "tool_use", "id": call_id(index), "name": tool.name, "input": {}}
        blocks.append((block, "input_json_delta", "partial_json", arguments))
    for index, (block, kind, key, value) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for piece in pieces(value):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": "tool_use" if answer.calls else "end_turn"}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def gemini(answer: Answer, _streams: bool) -> Iterator[Json]:
    """Its calls have no ids."""
    parts: list[Json] = [{"text": "Hmm.", "thought": True}]
    parts += [{"text": piece} for piece in pieces(answer.text)]
    parts += [{"functionCall": {"name": tool.name, "args": it}} for tool, it in answer.calls]
    *first, last = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    yield from ({"candidates": [candidate]} for candidate in first)
    usage = {"promptTokenCount": INPUT, "candidatesTokenCount": OUTPUT}
    usage["totalTokenCount"] = INPUT + OUTPUT
    yield {"candidates": [last | {"finishReason": "STOP"}], "usageMetadata": usage}


WIRES = {
    "/v1/chat/completions": chat,
    "/v1/responses": responses,
    "/v1/messages": messages,
    "/v1beta/models/": gemini,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def begin(self, status: int, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()

    def refuse(self, status: int, message: str) -> None:
        self.begin(status)
        self.wfile.write(json.dumps({"error": {"message": message}}).encode())

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        request = json.loads(body)
        fault, path = re.findall(r"^(?:/fault-(\w+))?(.*)", self.path)[0]
        wire = next((wire for start, wire in WIRES.items() if path.startswith(start)), None)
        headers: dict[object, str] = {messages: "x-api-key", gemini: "x-goog-api-key"}
        header = headers.get(wire, "authorization")
        key = self.headers.get(header, "").removeprefix("Bearer ")
        if key != sys.argv[1]:
            return self.refuse(401, f"{key} is not a key")
        if fault.isdigit() or not wire:
            return self.refuse(int(fault or 404), "Not today")
        if fault == "stall":
            threading.Event().wait()
        offered = [request, *(item for item in request.get("input", []) if "tools" in item)]
        tools = [tool for holder in offered for tool in tools_in(holder.get("tools"))]
        streams = bool(request.get("stream")) or "alt=sse" in path
        events = list(wire(think(tools, body), streams))
        if not streams:
            self.begin(200)
            self.wfile.write(json.dumps(events[-1]).encode()[: 20 if fault == "cut" else None])
            return None
        error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        self.begin(200, "text/event-stream")
        for event in {"cut": events[:1], "event": [events[0], error]}.get(fault, events):
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{name}data: {data}\n\n".encode())
        return None


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()
