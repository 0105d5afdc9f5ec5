"""The memory that a very noisy case takes."""

from collections.abc import Iterator

from .figures import Figure, under
from .memory import peak
from .rig import Failed, Rig


def flood(rig: Rig) -> Iterator[Figure]:
    steps = [{"run": "head -c 2G <(yes 'a line of output')"}]
    scenario = rig.write("a.scenario.yaml", {"steps": steps})
    yield under("memory", [peak(rig, [rig.soundstage, "run", scenario])], "MB", 200)


def audit(rig: Rig) -> Iterator[Figure]:
    rig.install("wrk")
    load = 'wrk -t1 -c8 -d2s -H "Authorization: Bearer $GH_TOKEN" "$GITHUB_API_URL/user"'
    count = "awk '/requests in/ { print $1 }'"
    script = f"sent=0; while ((sent < 1000000)); do ((sent += $({load} | {count}))); done"
    scenario = {"github": {"rate_limit": False}, "steps": [{"run": script}]}
    most = peak(rig, [rig.soundstage, "run", rig.write("a.scenario.yaml", scenario)])
    with (rig.scratch / "soundstage-out/evidence/a/1/audit.jsonl").open("rb") as trail:
        entries = sum(1 for _ in trail)
    if entries < 1_000_000:
        raise Failed(f"the audit trail has only {entries} entries")
    yield under(f"memory with {entries:,} entries", [most], "MB", 200)
