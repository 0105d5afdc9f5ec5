"""Measurements, and whether they meet their targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median


@dataclass
class Figure:
    text: str
    is_met: bool = True

    def __str__(self) -> str:
        return self.text if self.is_met else f"{self.text}: MISSED"


def interleaved(runs: int, *measures: Callable[[], float]) -> list[list[float]]:
    """Takes each measure in turn, so that a slow spell hits them all. The first round only warms up."""
    rounds = [[measure() for measure in measures] for _ in range(runs + 1)]
    return [list(values) for values in zip(*rounds[1:])]


def spread(values: Sequence[float], unit: str) -> str:
    digits = 1 if median(values) < 100 else 0
    middle, low, high = (f"{it:,.{digits}f}" for it in (median(values), min(values), max(values)))
    return f"{middle} {unit}" + (f" ({low} to {high})" if len(values) > 1 else "")


def under(what: str, values: Sequence[float], unit: str, limit: float) -> Figure:
    return Figure(f"{what} {spread(values, unit)}; target under {limit:,}", median(values) < limit)


def ratio(
    what: str,
    unit: str,
    sides: dict[str, list[float]],
    least: float = 0,
    most: float = float("inf"),
) -> Figure:
    """Compares the median of the first side with that of the second."""
    first, second = map(median, sides.values())
    both = ", ".join(f"{name} {spread(values, unit)}" for name, values in sides.items())
    target = f"at least {least}" if least else f"at most {most}"
    text = f"{what}: {both}; ratio {first / second:.2f}, target {target}"
    return Figure(text, least <= first / second <= most)
