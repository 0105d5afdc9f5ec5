"""An MCP server on stdio. `shout` answers in capitals, and `stall` never answers."""

import json
import sys
from typing import Any

TOOLS = [
    {
        "name": name,
        "description": name,
        "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
    }
    for name in ("shout", "stall")
]

for line in sys.stdin:
    message = json.loads(line)
    params = message.get("params") or {}
    result: dict[str, Any] = {}
    if "id" not in message:
        continue
    if message["method"] == "initialize":
        result = {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "notes", "version": "4.5.6"},
        }
    elif message["method"] == "tools/list":
        result = {"tools": TOOLS}
    elif params.get("name") == "stall":
        continue
    elif params.get("name") == "shout":
        result = {"content": [{"type": "text", "text": params["arguments"]["text"].upper()}]}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
