"""As much of an MCP client as the stand-ins need."""

import json
import subprocess
import urllib.request
from typing import Any

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "stand-in", "version": "1"},
}


class Client:
    """Connects to one entry of a configuration file: a `url`, or a `command` with `args`."""

    def __init__(self, server: dict[str, Any]) -> None:
        self.url: str = server.get("url", "")
        self.headers = {
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
        }
        self.child: subprocess.Popen[str] | None = None
        if not self.url:
            words = [server["command"], *server["args"]]
            pipe = subprocess.PIPE
            self.child = subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True)
        self.send({"id": 1, "method": "initialize", "params": HELLO})
        self.send({"method": "notifications/initialized"})
        self.send({"id": 2, "method": "tools/list"})

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        params = {"name": tool, "arguments": arguments}
        answer = self.send({"id": 3, "method": "tools/call", "params": params})
        return str(answer["result"]["content"][0]["text"])

    def send(self, message: dict[str, Any]) -> Any:
        text = json.dumps({"jsonrpc": "2.0", **message})
        if self.child and self.child.stdin and self.child.stdout:
            print(text, file=self.child.stdin, flush=True)
            return json.loads(self.child.stdout.readline()) if "id" in message else None
        request = urllib.request.Request(self.url, text.encode(), self.headers)
        with urllib.request.urlopen(request) as response:
            if session := response.headers["mcp-session-id"]:
                self.headers["mcp-session-id"] = session
            lines = response.read().decode().splitlines()
        bodies = [line.removeprefix("data:").strip() for line in lines]
        answers = [json.loads(body) for body in bodies if body.startswith("{")]
        return answers[-1] if answers else None
