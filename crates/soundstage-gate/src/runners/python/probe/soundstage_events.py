"""Writes what happens to the tests, as a line of JSON for each event."""

import json
import linecache
import os
from types import TracebackType
from typing import Dict, List, Optional

import soundstage_imports

Json = Dict[str, object]


class Events:
    def __init__(self, path: str) -> None:
        # Tests replace `open`, `os.write` and `json.dumps`, so all is taken hold of before they run.
        self.file = open(path, "ab", buffering=0)  # noqa: SIM115
        self.encode = json.JSONEncoder().encode
        self.pid = os.getpid()
        self.getpid = os.getpid
        self.write("start")

    def write(self, event: str, **fields: object) -> None:
        # A test's forked child may run on to the end of the session.
        if self.getpid() == self.pid:
            self.file.write(self.encode({event: fields}).encode("ascii") + b"\n")

    def strays(self, found: List[List[str]]) -> None:
        for module, path in found:
            self.write("stray", module=module, path=path)

    def end(self, unfinished: Optional[str]) -> None:
        self.strays(strays())
        self.write("end", unfinished=unfinished)
        self.file.close()


def claim() -> Optional[str]:
    """The report's path, once: the runs that a test starts for itself are none of our business."""
    return os.environ.pop("SOUNDSTAGE_PROBE_EVENTS", None)


def strays() -> List[List[str]]:
    return [[module, path] for module, path in soundstage_imports.strays()][:1]


def text(value: object) -> str:
    try:
        return str(value).encode("utf-8", "backslashreplace").decode("utf-8")
    except Exception:  # noqa: BLE001
        return "<unprintable>"


def describe(error: BaseException, trace: Optional[TracebackType], depth: int = 0) -> Json:
    # What went wrong in a group of tasks is in its members.
    if any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
        member = getattr(error, "exceptions")[0]  # noqa: B009
        return describe(member, member.__traceback__, depth)
    frames = []
    while trace is not None:
        code = trace.tb_frame.f_code
        line = linecache.getline(code.co_filename, trace.tb_lineno or 0)
        # Compiled extensions and generated code name files that are not there.
        file = os.path.abspath(code.co_filename) if line else "<unknown>"
        frames.append({"file": text(file), "function": code.co_name, "code": text(line.strip())})
        trace = trace.tb_next
    context = error.__cause__ or error.__context__
    return {
        "classes": [kind.__name__ for kind in type(error).__mro__],
        "message": text(error),
        "frames": frames,
        "context": describe(context, context.__traceback__, depth + 1) if context is not None and depth < 8 else None,
    }


def failure(phase: str, exception: Optional[Json], detail: object) -> Json:
    return {"phase": phase, "exception": exception, "detail": text(detail)}
