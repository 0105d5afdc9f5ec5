"""Listens to unittest's text runner, and so to `python -m unittest` and to `unittest.main()`."""

import os
import sys
import traceback
import unittest
from typing import Any, Callable, List, Optional

from soundstage_events import Events, Json, claim, describe, failure, text

# What unittest hands to a result: tests, stand-ins for them, and `sys.exc_info()`.
Given = Any
HOOKS = (
    "startTest",
    "stopTest",
    "addSuccess",
    "addError",
    "addFailure",
    "addSubTest",
    "addUnexpectedSuccess",
)


def _file_of(module: str) -> Optional[str]:
    """The file of a module, also of one that did not load."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if isinstance(file, str):
        return os.path.abspath(file)
    stems = (os.path.join(entry, *module.split(".")) for entry in sys.path)
    paths = (path for stem in stems for path in (stem + ".py", os.path.join(stem, "__init__.py")))
    return next((os.path.abspath(path) for path in paths if os.path.isfile(path)), None)


def _failure(phase: str, error: Given) -> Json:
    return failure(phase, describe(error[1], error[2]), "".join(traceback.format_exception(*error)))


class Recorder:
    def __init__(self, events: Events) -> None:
        self.events = events
        self.test: Given = None
        self.passed = False
        self.failures: List[Json] = []

    def listen(self, result: unittest.TestResult) -> None:
        for name in HOOKS:
            setattr(result, name, _both(getattr(self, name), getattr(result, name)))

    def startTest(self, test: Given) -> None:
        self.test, self.passed, self.failures = test, False, []

    def stopTest(self, test: Given) -> None:
        if type(test).__module__ != "unittest.loader":
            outcome = "fail" if self.failures else "pass" if self.passed else "skip"
            file = _file_of(type(test).__module__)
            self.events.write("test", id=text(test.id()), file=file, outcome=outcome, failures=self.failures)
        self.test, self.passed, self.failures = None, False, []

    def addSuccess(self, test: Given) -> None:
        self.passed = True

    def addError(self, test: Given, error: Given) -> None:
        if type(test).__module__ == "unittest.loader":
            # The stand-in for a module that did not load has the real error only as text.
            found = failure("load", None, error[1])
            self.events.write("trouble", file=_file_of(test._testMethodName), failure=found)
        elif self.test is None:
            # Its name is like "setUpClass (module.Class)" or "setUpModule (module)".
            owner = test.id().partition("(")[2].rstrip(")")
            file = _file_of(owner if owner in sys.modules else owner.rpartition(".")[0])
            self.events.write("trouble", file=file, failure=_failure("setup", error))
        else:
            self.failures.append(_failure("call", error))

    addFailure = addError

    def addSubTest(self, test: Given, subtest: Given, error: Given) -> None:
        if error is not None:
            self.failures.append(_failure("call", error))

    def addUnexpectedSuccess(self, test: Given) -> None:
        self.failures.append(failure("call", None, "it is marked as an expected failure, and it passed"))


def _both(ours: Callable[..., None], theirs: Callable[..., None]) -> Callable[..., None]:
    def call(*arguments: object) -> None:
        ours(*arguments)
        theirs(*arguments)

    return call


def watch() -> None:
    run = unittest.TextTestRunner.run

    def watched(runner: Given, test: Given) -> Given:
        path = claim()
        if path is None:
            return run(runner, test)
        events = Events(path)
        make_result = runner._makeResult

        def make_heard_result() -> Given:
            result = make_result()
            Recorder(events).listen(result)
            return result

        runner._makeResult = make_heard_result
        runner.failfast = False
        result = run(runner, test)
        events.end("was stopped part-way" if result.shouldStop else None)
        # A script may run one suite after another.
        runner._makeResult = make_result
        os.environ["SOUNDSTAGE_PROBE_EVENTS"] = path
        return result

    setattr(unittest.TextTestRunner, "run", watched)  # noqa: B010
