"""What Climb remembers of a program: a Markdown file on the memory branch."""

from __future__ import annotations

import re
from pathlib import Path

from tools import run, sections


class State:
    def __init__(self, memory: Path, name: str) -> None:
        self.file = memory / f"{name}.md"
        text = self.file.read_text() if self.file.exists() else ""
        self.sections = {"Summary": "", **sections(text)}
        facts = dict(re.findall(r"- (.+): (.+)", self.sections["Summary"]))
        self.iterations = int(facts.get("Iterations", 0))
        self.edits_tried = int(facts.get("Edits tried", 0))
        self.last_run = int(facts.get("Last run", 0))
        self.best = float(facts.get("Best metric", "inf"))

    def summary(self) -> str:
        return (
            f"- Iterations: {self.iterations}\n"
            f"- Edits tried: {self.edits_tried}\n"
            f"- Last run: {self.last_run}\n"
            f"- Best metric: {self.best}"
        )

    def note(self, section: str, line: str) -> None:
        self.sections[section] = f"{self.sections.get(section, '')}\n- {line}".strip()

    def save(self) -> None:
        self.sections["Summary"] = self.summary()
        body = "".join(f"\n## {title}\n\n{text}\n" for title, text in self.sections.items())
        self.file.write_text(f"# {self.file.stem}\n{body}")
        git = ("git", "-C", str(self.file.parent))
        run(*git, "add", "--all")
        run(*git, "commit", "--message", f"Record iteration {self.iterations} of {self.file.stem}")
        run(*git, "push", "--quiet", "origin", "HEAD")
