"""Prints how low the minimiser gets on the Rastrigin function, whose minimum is 0."""

import json
from math import cos, pi

from minimise import minimise


def rastrigin(point: list[float]) -> float:
    return sum(10 + x * x - 10 * cos(2 * pi * x) for x in point)


print(json.dumps({"metric": round(rastrigin(minimise(rastrigin, [4.0, -3.0])), 4)}))
