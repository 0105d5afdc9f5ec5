"""Whole commands, from their start to their exit."""

import json
import shutil
from collections.abc import Iterator
from functools import partial

from .figures import Figure, interleaved, spread, under
from .memory import peak
from .rig import CHECKOUT, Command, Rig

ONE_STEP = {
    "github": {"repos": {"acme/app": {"files": {"README.md": "# app\n"}}}},
    "workspace": "acme/app",
    "steps": [{"run": "test -f README.md"}],
}


def timed(rig: Rig, runs: int, command: Command, limit: int) -> Figure:
    (times,) = interleaved(runs, partial(rig.time, command))
    return under("time", times, "ms", limit)


def case(rig: Rig) -> Iterator[Figure]:
    def first() -> float:
        shutil.rmtree(rig.scratch / "soundstage-out", ignore_errors=True)
        return rig.time(command)

    rig.install("gh")
    command: Command = [rig.soundstage, "run", rig.write("a.scenario.yaml", ONE_STEP)]
    fresh, again = interleaved(rig.runs, first, partial(rig.time, command))
    yield under("time", again, "ms", 40)
    yield Figure(f"with no output folder, and so with `gh --version`: {spread(fresh, 'ms')}")


def cases(rig: Rig) -> Iterator[Figure]:
    scenario = rig.write("a.scenario.yaml", {**ONE_STEP, "matrix": {"N": list(range(1000))}})
    yield timed(rig, rig.few_runs, [rig.soundstage, "run", scenario], 15_000)
    yield under("memory", [peak(rig, [rig.soundstage, "run", scenario])], "MB", 200)


def run_demo(rig: Rig) -> Command:
    program = f"BOT_PROGRAM={rig.built / 'operating-loop-bot'}"
    return [rig.soundstage, "run", CHECKOUT / "examples/operating-loop", "--var", program]


def demo(rig: Rig) -> Iterator[Figure]:
    yield timed(rig, rig.runs, run_demo(rig), 2000)


def sweep(rig: Rig) -> Iterator[Figure]:
    yield timed(rig, rig.few_runs, [*run_demo(rig), "--var", "ACTS=first", "--sweep"], 30_000)


def install(rig: Rig) -> Iterator[Figure]:
    rig.install("gh", "act")
    yield timed(rig, rig.few_runs, [rig.soundstage, "run", CHECKOUT / "examples/install"], 20_000)


def gate(rig: Rig) -> Iterator[Figure]:
    repo, verdict = rig.scratch / "repo", rig.scratch / "gate.json"
    for number in range(5000):
        file = repo / f"src/{number // 100}/{number % 100}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{number}\n")
    rig.commit_all(repo)
    (repo / "src/0/0.txt").write_text("fixed\n")
    (repo / "tests").mkdir()
    test = "echo 1..1; grep -q fixed src/0/0.txt && echo ok 1 - fixed || echo not ok 1 - fixed\n"
    (repo / "tests/new.sh").write_text(test)
    flags: Command = ["--base", "main", "--out", rig.scratch / "logs", "--json", verdict]

    def once() -> float:
        taken = rig.time([rig.soundstage, "gate", *flags, "--", "sh", "tests/new.sh"], cwd=repo)
        return taken - float(json.loads(verdict.read_text())["comparisons"][0]["checkout_ms"])

    yield under("time", interleaved(rig.runs, once)[0], "ms", 300)


def report(rig: Rig) -> Iterator[Figure]:
    rig.install("chromium")
    page = CHECKOUT / "crates/soundstage/tests/page"
    rig.output([rig.soundstage, "run", page / "thousand.scenario.yaml"], exits=1)
    command: Command = ["node", page / "time.mjs", rig.scratch / "soundstage-out/report.html"]
    (times,) = interleaved(rig.runs, lambda: float(rig.output(command)))
    yield under("time to open", times, "ms", 1000)
