"""The local GitHub beside emulate, and beside itself with a hundred times the issues."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial

from .figures import Figure, interleaved, ratio
from .memory import resident, uncache
from .rig import Failed, Rig
from .servers import ISSUE, PEERS_NODE, REPO, Server, emulate, ours

Starter = Callable[[], AbstractContextManager[Server]]

USERS = 100
# A name, a path, a body, and how many times emulate's rate we aim for.
WORK = [
    ("get issue", f"{REPO}/issues/1", None, 5),
    ("list 30 issues", f"{REPO}/issues?per_page=30", None, 3),
    ("create issue", f"{REPO}/issues", ISSUE, 8),
]


def start(rig: Rig) -> Iterator[Figure]:
    def first_answer(starter: Starter) -> float:
        with starter() as server:
            return server.start_ms

    def idle(field: str, starter: Starter) -> float:
        with starter() as server:
            time.sleep(1)
            return resident(server.pid, field)

    rig.install("emulate")
    for program in rig.soundstage, PEERS_NODE:
        uncache(program)
    starters = partial(ours, rig), partial(emulate, rig)
    mine, theirs = interleaved(rig.runs, *(partial(first_answer, it) for it in starters))
    yield ratio("to the first answer", "ms", {"emulate": theirs, "ours": mine}, least=15)
    for name, field in ("idle memory", "VmRSS"), ("of which not shared files", "RssAnon"):
        mine, theirs = interleaved(rig.few_runs, *(partial(idle, field, it) for it in starters))
        yield ratio(name, "MB", {"ours": mine, "emulate": theirs}, most=0.25)


def rate(starter: Starter, to_create: int, path: str, body: object) -> float:
    """A fresh server each time, which reads for a second first so that a JIT has done its work."""
    with starter() as server:
        for _ in range(to_create):
            server.call("POST", f"{REPO}/issues", ISSUE)
        listed = server.call("GET", f"{REPO}/issues")
        if [issue["body"] for issue in listed] != [ISSUE["body"]] * 30:
            raise Failed("the list does not hold 30 whole issues")
        server.load(f"{REPO}/issues/1" if body else path, seconds=1)
        return server.load(path, body)


def requests(rig: Rig) -> Iterator[Figure]:
    rig.install("emulate", "wrk")
    starters = partial(ours, rig, USERS), partial(emulate, rig, USERS)
    for name, path, body, times in WORK:
        measures = (partial(rate, it, 100, path, body) for it in starters)
        mine, theirs = interleaved(rig.few_runs, *measures)
        yield ratio(name, "a second", {"ours": mine, "emulate": theirs}, least=times)


def scale(rig: Rig) -> Iterator[Figure]:
    rig.install("wrk")
    repos = [{"issues": [{**ISSUE, "times": count}]} for count in (1000, 100_000)]
    for name, path, body, _ in WORK:
        measures = (partial(rate, partial(ours, rig, USERS, it), 0, path, body) for it in repos)
        few, many = interleaved(rig.few_runs, *measures)
        yield ratio(name, "a second", {"100,000 issues": many, "1,000": few}, least=0.8)
