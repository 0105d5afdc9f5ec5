"""Selects the program that has waited longest. Usage: schedule.py MEMORY_FOLDER PROGRAM_FILE"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from state import State
from strategies import STRATEGIES
from tools import api, listing, sections


class Program(NamedTuple):
    name: str
    issue: int | None
    target: str
    evaluation: str
    test: str
    strategy: str


def sources() -> Iterator[tuple[str, int | None, str]]:
    """Each program's title, issue and text."""
    for file in sorted(Path(".climb/programs").glob("*.md")):
        yield file.stem, None, file.read_text()
    for issue in listing("issues", "labels=climb-program&direction=asc"):
        # Anybody can use the template, and a program holds commands.
        role = api("GET", f"collaborators/{issue['user']['login']}/permission")
        if role["permission"] in ("admin", "write"):
            yield issue["title"].removeprefix("Climb:"), issue["number"], issue["body"] or ""


def programs() -> Iterator[Program]:
    for title, issue, text in sources():
        name = "-".join(re.findall(r"[a-z0-9]+", title.lower())) or f"issue-{issue}"
        parts = sections(text)
        strategy = parts.get("Strategy") or "none"
        if missing := [it for it in ("Target", "Evaluation", "Test") if not parts.get(it)]:
            print(f"::warning::Skipped {name}, which has no {' or '.join(missing)}")
        elif strategy not in STRATEGIES:
            print(f"::warning::Skipped {name}, whose strategy is unknown")
        else:
            yield Program(name, issue, parts["Target"], parts["Evaluation"], parts["Test"], strategy)


def main(memory: Path, output: Path) -> None:
    if due := min(programs(), key=lambda it: State(memory, it.name).last_run, default=None):
        print(f"Selected {due.name}")
        output.write_text(json.dumps(due._asdict()))
    else:
        print("There is no program to run")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
