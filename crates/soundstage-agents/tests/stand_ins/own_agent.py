"""A small agent of nobody's make, on chat completions. With `--chat` it offers the model no tools."""

import json
import os
import subprocess
import sys
import urllib.request
from typing import Any

SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
TOOLS = [{"type": "function", "function": {"name": "run_command", "parameters": SCHEMA}}]


def complete(messages: list[Any]) -> Any:
    body = {"model": os.environ["MODEL_NAME"], "messages": messages}
    if "--chat" not in sys.argv:
        body["tools"] = TOOLS
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps(body).encode(),
        {
            "content-type": "application/json",
            "authorization": "Bearer " + os.environ["OPENAI_API_KEY"],
        },
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


messages = [{"role": "user", "content": sys.stdin.read()}]
while (answer := complete(messages)).get("tool_calls") and "--lazy" not in sys.argv:
    messages.append(answer)
    for call in answer["tool_calls"]:
        command = json.loads(call["function"]["arguments"])["command"]
        ran = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": ran.stdout})
print(answer["content"])
