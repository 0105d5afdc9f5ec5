"""Stands in for VS Code's `code`, and for the window behind it.

Like the real one, `chat` returns at once and the window works on. The window finds its servers in the
working folder's .vscode/mcp.json, and obeys each `SERVER.TOOL(TEXT)` in the prompt.
STAND_IN is `server-build` for a `code` with no `chat`, `hangs` for one that never returns, or `fails`.
"""

import json
import os
import re
import signal
import sys
from pathlib import Path

from mcp_client import Client

FLAW = os.environ.get("STAND_IN")


def window(prompt: str) -> None:
    servers = json.loads(Path(".vscode/mcp.json").read_text())["servers"]
    for server, tool, text in re.findall(r"(\w+)\.(\w+)\((.*?)\)", prompt):
        assert servers[server]["type"] == "http"
        Client(servers[server]).call(tool, {"text": text})


def chat(prompt: str) -> None:
    if FLAW == "fails":
        sys.exit("no display")
    if FLAW == "hangs":
        Path("pid").write_text(f"{os.getpid()}\n")
        window(prompt)
        signal.pause()
    if os.fork() == 0:
        os.setsid()
        window(prompt)


def main(args: list[str]) -> None:
    with (Path.home() / "code.log").open("a") as log:
        print(json.dumps(args), file=log)
    if args == ["--version"]:
        print("1.200.1\n0123abcd\nx64")
    elif args == ["--list-extensions", "--show-versions"]:
        print("Extensions installed:\ngithub.copilot-chat@0.50.2")
    elif args == ["chat", "--help"] and FLAW == "server-build":
        print("Usage: code [options] [paths...]\n  -m --merge <path1> <path2> <base> <result>")
    elif args == ["chat", "--help"]:
        print("Usage: code chat [options] [prompt]\n  -m --mode <mode>")
    elif args[:-1] == ["chat", "-m", "agent"] and not args[-1].startswith("-"):
        chat(args[-1])
    else:
        sys.exit(f"unknown arguments: {args}")


main(sys.argv[1:])
