"""How an iteration chooses among the model's edits. A strategy keeps notes in a section of its own."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import NamedTuple

from model import Edit
from state import State

MOST_TRIALS = 3


class Trial(NamedTuple):
    edit: Edit
    metric: float  # Infinite if the test failed.

    def __str__(self) -> str:
        result = f"the metric is {self.metric}" if self.metric < inf else "the test fails"
        return f"{self.edit.summary}: {result}"


def plain(trials: Iterator[Trial], state: State) -> Trial:
    """Takes the first edit."""
    return next(trials)


def evolutionary(trials: Iterator[Trial], state: State) -> Trial:
    """Takes the fittest of a generation."""
    generation = sorted(islice(trials, MOST_TRIALS), key=lambda trial: trial.metric)
    for trial in generation:
        state.note("Population", f"Generation {state.iterations}. {trial}")
    return generation[0]


def test_driven(trials: Iterator[Trial], state: State) -> Trial:
    """Goes on until the test is green."""
    for trial in islice(trials, MOST_TRIALS):
        state.note("Test log", f"{'Green' if trial.metric < inf else 'Red'}. {trial}")
        if trial.metric < inf:
            break
    return trial


STRATEGIES = {"none": plain, "evolutionary": evolutionary, "test-driven": test_driven}
