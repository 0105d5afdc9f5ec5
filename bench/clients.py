"""What the real gh and git take against the local GitHub, beside what they take anyway."""

import random
import shutil
from collections.abc import Iterator
from functools import partial

from .figures import Figure, interleaved, ratio
from .rig import Rig
from .servers import ISSUE, ours


def gh(rig: Rig) -> Iterator[Figure]:
    rig.install("gh")
    with ours(rig, repo={"issues": [{**ISSUE, "times": 100}]}) as server:
        lines = "--version", "issue view 1 -R octocat/app", "issue list -R octocat/app"
        measures = (partial(rig.time, ["gh", *line.split()], server.env) for line in lines)
        alone, view, listing = interleaved(rig.runs * 3, *measures)
    for name, times in ("issue view", view), ("issue list", listing):
        yield ratio(name, "ms", {"ours": times, "--version": alone}, most=1.2)


def clone(rig: Rig) -> Iterator[Figure]:
    source, copy, chance = rig.scratch / "source", rig.scratch / "copy", random.Random(1)
    source.mkdir()
    for number in range(1000):
        (source / f"{number}.bin").write_bytes(chance.randbytes(50_000))
    rig.commit_all(source)
    rig.output(["git", "gc"], cwd=source)

    def once(url: str, env: dict[str, str]) -> float:
        taken = rig.time(["git", "clone", url, copy], env)
        shutil.rmtree(copy)
        return taken

    with ours(rig, repo={"from": "source"}) as server:
        urls = "https://github.com/octocat/app", source.as_uri()
        mine, local = interleaved(rig.runs, *(partial(once, url, server.env) for url in urls))
    yield ratio("50 MB", "ms", {"ours": mine, "file://": local}, most=1.5)
