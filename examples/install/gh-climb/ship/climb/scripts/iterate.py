"""Gives a program one iteration. Usage: iterate.py MEMORY_FOLDER PROGRAM_FILE"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from math import inf
from pathlib import Path

from model import propose
from schedule import Program
from state import State
from strategies import STRATEGIES, Trial
from tools import api, listing, run

BOT = "github-actions[bot]"
STATUS = "<!-- climb:status -->"


def find_issue(program: Program) -> int:
    """A program that is a file gets an issue on its first run."""
    if program.issue:
        return program.issue
    title = f"Climb: {program.name}"
    found = [it for it in listing("issues") if (it["title"], it["user"]["login"]) == (title, BOT)]
    issue = found[0] if found else api("POST", "issues", title=title, body="Climb reports here.")
    return int(issue["number"])


def set_status(issue: int, text: str) -> None:
    """An issue has one status comment, which is edited."""
    comments, body = f"issues/{issue}/comments", f"{STATUS}\n{text}"
    for comment in listing(comments):
        if comment["user"]["login"] == BOT and comment["body"].startswith(STATUS):
            api("PATCH", f"issues/comments/{comment['id']}", body=body)
            return
    api("POST", comments, body=body)


def evaluate(program: Program) -> float:
    return float(json.loads(run("bash", "-c", program.evaluation))["metric"])


def trials(program: Program, state: State) -> Iterator[Trial]:
    """Tries the model's edits, each on the same source."""
    target = Path(program.target)
    source = target.read_text()
    while True:
        edit = propose(source, state.edits_tried)
        state.edits_tried += 1
        target.write_text(edit.source)
        test = subprocess.run(["bash", "-c", program.test], capture_output=True, check=False)
        metric = inf if test.returncode else evaluate(program)
        target.write_text(source)
        yield Trial(edit, metric)


def publish(program: Program, trial: Trial, branch: str, issue: int) -> None:
    Path(program.target).write_text(trial.edit.source)
    run("git", "commit", "--message", trial.edit.summary, "--", program.target)
    run("git", "push", "--quiet", "origin", branch)
    if all(pull["head"]["ref"] != branch for pull in listing("pulls")):
        title, body = f"Climb: improve {program.name}", f"The iterations are in #{issue}."
        base = os.environ["GITHUB_REF_NAME"]
        api("POST", "pulls", head=branch, base=base, title=title, body=body, draft=True)


def main(memory: Path, selected: Path) -> None:
    program = Program(**json.loads(selected.read_text()))
    state, issue = State(memory, program.name), find_issue(program)
    state.iterations += 1
    state.last_run = int(os.environ["GITHUB_RUN_NUMBER"])
    set_status(issue, f"Running iteration {state.iterations}.")

    branch = f"climb/program/{program.name}"
    start = run("git", "branch", "--remotes", "--list", f"origin/{branch}") or "HEAD"
    run("git", "switch", "--quiet", "--create", branch, start)
    before = evaluate(program)
    trial = STRATEGIES[program.strategy](trials(program, state), state)
    accepted = trial.metric < before
    if accepted:
        publish(program, trial, branch, issue)

    verdict = "accepted" if accepted else "rejected"
    report = f"Iteration {state.iterations}: {verdict}. The metric was {before}. {trial}."
    print(report)
    state.best = min(before, trial.metric)
    state.note("History", report)
    state.save()
    api("POST", f"issues/{issue}/comments", body=report)
    set_status(issue, state.summary())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
