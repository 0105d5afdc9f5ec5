"""The minimiser must find the bottom of a bowl, within a budget."""

from minimise import minimise

calls = 0


def bowl(point: list[float]) -> float:
    global calls
    calls += 1
    return sum(x * x for x in point)


assert bowl(minimise(bowl, [2.0, 2.0])) < 0.1, "it missed the bottom"
assert calls <= 300, f"it made {calls} calls, and may make 300"
