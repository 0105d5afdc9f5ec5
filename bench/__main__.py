"""Chooses the benchmarks, builds what they run, and prints their figures."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import clients, commands, footprint, peer
from .figures import Figure
from .rig import CHECKOUT, Failed, Rig

BENCHMARKS: dict[str, Callable[[Rig], Iterator[Figure]]] = {
    "start": peer.start,
    "requests": peer.requests,
    "scale": peer.scale,
    "gh": clients.gh,
    "clone": clients.clone,
    "case": commands.case,
    "cases": commands.cases,
    "demo": commands.demo,
    "sweep": commands.sweep,
    "gate": commands.gate,
    "install": commands.install,
    "report": commands.report,
    "flood": footprint.flood,
    "audit": footprint.audit,
}


def build(profile: str) -> Path:
    """Returns the folder of the programs."""
    packages = ["--package", "soundstage", "--package", "operating-loop"]
    subprocess.run(["cargo", "build", "--locked", "--profile", profile, *packages], check=True)
    facts = subprocess.check_output(["cargo", "metadata", "--format-version", "1", "--no-deps"])
    return Path(json.loads(facts)["target_directory"], "debug" if profile == "dev" else profile)


def main(names: list[str]) -> int:
    runs, profile = os.environ.get("RUNS", "20"), os.environ.get("PROFILE", "release")
    if not runs.isdecimal() or int(runs) == 0:
        print(f"RUNS must be a positive number, not {runs!r}", file=sys.stderr)
        return 2
    for name in names:
        if name not in BENCHMARKS:
            known = " ".join(BENCHMARKS)
            print(f"there is no benchmark {name!r}; choose from: {known}", file=sys.stderr)
            return 2
    os.chdir(CHECKOUT)
    built, status = build(profile), 0
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for figure in BENCHMARKS[name](Rig(built, Path(scratch), int(runs))):
                    print(f"{name}: {figure}", flush=True)
                    status |= profile == "release" and not figure.is_met
            except Failed as failure:
                print(f"{name} failed: {failure}", file=sys.stderr)
                status = 1
    return status


try:
    sys.exit(main(sys.argv[1:]))
except subprocess.CalledProcessError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    sys.exit(130)
