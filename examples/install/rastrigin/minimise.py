"""A naive minimiser: it takes random steps, and keeps those that go down."""

from collections.abc import Callable
from random import Random

TRIES = 200
STEP = 0.5


def minimise(function: Callable[[list[float]], float], start: list[float]) -> list[float]:
    random = Random(0)
    best, lowest = start, function(start)
    for _ in range(TRIES):
        point = [x + random.uniform(-STEP, STEP) for x in best]
        if (value := function(point)) < lowest:
            best, lowest = point, value
    return best
