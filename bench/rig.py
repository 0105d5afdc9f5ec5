"""Runs programs for one benchmark, in a scratch folder and with none of the caller's settings."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
TOOLS = CHECKOUT / ".tools"

Command = Sequence[str | Path]


class Failed(Exception):
    """The work was not done, so its time means nothing."""


@dataclass
class Rig:
    built: Path
    scratch: Path
    runs: int

    @property
    def soundstage(self) -> Path:
        return self.built / "soundstage"

    @property
    def few_runs(self) -> int:
        """For what takes seconds."""
        return max(1, self.runs // 4)

    @property
    def env(self) -> dict[str, str]:
        path = f"{TOOLS / 'bin'}:{os.environ['PATH']}"
        return {"PATH": path, "HOME": str(self.scratch), "GIT_CONFIG_NOSYSTEM": "1"}

    def install(self, *tools: str) -> None:
        subprocess.run([CHECKOUT / "scripts/install-tools", *tools], check=True)

    def write(self, name: str, content: object) -> Path:
        """JSON is YAML too."""
        file = self.scratch / name
        file.write_text(json.dumps(content))
        return file

    def start(
        self, command: Command, env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            env=self.env | (env or {}),
            cwd=cwd or self.scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def output(
        self,
        command: Command,
        env: dict[str, str] | None = None,
        cwd: Path | None = None,
        exits: int = 0,
    ) -> str:
        process = self.start(command, env, cwd)
        printed = process.communicate()[0].decode(errors="replace")
        if process.returncode != exits:
            raise Failed(f"{command[0]} exited with {process.returncode}\n{printed[-4000:]}")
        return printed

    def time(
        self, command: Command, env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> float:
        """Milliseconds from its start to its exit."""
        started = time.perf_counter()
        self.output(command, env, cwd)
        return (time.perf_counter() - started) * 1000

    def commit_all(self, folder: Path) -> None:
        """Makes a repository of the folder's files."""
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for words in (["init", "-b", "main"], ["add", "."], [*who, "commit", "-m", "Start"]):
            self.output(["git", *words], cwd=folder)
