"""A deterministic stand-in for a model. It doubles or halves one of the target's constants."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple


class Edit(NamedTuple):
    summary: str
    source: str


def propose(source: str, attempt: int) -> Edit:
    constants = list(re.finditer(r"^([A-Z_]+) = (\d+(\.\d+)?)$", source, re.MULTILINE))
    if not constants:
        sys.exit("The target has no line such as `STEP = 0.5` to edit")
    lap, index = divmod(attempt, len(constants))
    line = constants[index]
    scaled = float(line[2]) * (0.5 if lap % 2 else 2)
    value = scaled if line[3] else round(scaled)
    edited = f"{source[: line.start(2)]}{value}{source[line.end(2) :]}"
    return Edit(f"Set {line[1]} to {value}", edited)
