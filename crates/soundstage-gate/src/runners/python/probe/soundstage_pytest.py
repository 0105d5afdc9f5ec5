"""A pytest plugin that reports each test, with the class and the stack of each failure."""

import os
from typing import Any, Dict, Generator, List, Optional, Set

import pytest

from soundstage_events import Events, Json, claim, describe, failure, strays, text

# pytest has exported its types only since version 7, and xdist adds to them.
Pytest = Any


class Recorder:
    def __init__(self, events: Events, config: Pytest) -> None:
        self.events = events
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.reports: Dict[str, List[Pytest]] = {}
        self.files: Dict[str, str] = {}
        self.waiting: Set[str] = set()
        self.stopped: Optional[str] = None

    def file(self, nodeid: str) -> Optional[str]:
        name = nodeid.split("::")[0]
        return self.files.get(nodeid) or (os.path.join(self.root, name) if name else None)

    def pytest_collection_finish(self, session: Pytest) -> None:
        self.files = {item.nodeid: str(getattr(item, "path", None) or item.fspath) for item in session.items}
        self.waiting = set(self.files)

    def pytest_collectreport(self, report: Pytest) -> None:
        if report.failed:
            found = failure("load", getattr(report, "soundstage_exception", None), report.longrepr)
            self.events.write("trouble", file=self.file(report.nodeid), failure=found)

    def pytest_runtest_logreport(self, report: Pytest) -> None:
        self.reports.setdefault(report.nodeid, []).append(report)
        self.waiting.discard(report.nodeid)

    def pytest_keyboard_interrupt(self, excinfo: Pytest) -> None:
        self.stopped = "was stopped part-way: " + text(excinfo.value)

    def pytest_internalerror(self, excinfo: Pytest) -> None:
        self.stopped = "broke: " + text(excinfo.value)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Pytest) -> None:
        self.events.strays(getattr(node, "workeroutput", {}).get("soundstage_strays", []))

    def pytest_unconfigure(self) -> None:
        # Only now is it certain that no plugin will try a test again.
        for nodeid, reports in self.reports.items():
            self.record(nodeid, reports)
        if self.stopped is None and self.waiting:
            self.stopped = f"left {len(self.waiting)} of its tests unrun"
        self.events.end(self.stopped)

    def record(self, nodeid: str, reports: List[Pytest]) -> None:
        failed = [report for report in reports if report.failed]
        retried = [report for report in reports if report.outcome == "rerun"]
        calls = [report for report in reports if report.when == "call"]
        # A test's own report comes after those of its subtests.
        if failed:
            outcome = "fail"
        elif retried:
            outcome = "flaky"
        elif calls and calls[-1].passed and not hasattr(calls[-1], "wasxfail"):
            outcome = "pass"
        else:
            outcome = "skip"
        # The test's own report may only count its failed subtests.
        causes = [report for report in failed or retried if not str(report.longrepr).startswith("contains ")]
        failures = [_failure(report) for report in causes or failed or retried]
        self.events.write("test", id=text(nodeid), file=self.file(nodeid), outcome=outcome, failures=failures)


def _failure(report: Pytest) -> Json:
    phase = {"call": "call", "setup": "setup", "teardown": "setup"}.get(report.when, "crash")
    return failure(phase, getattr(report, "soundstage_exception", None), report.longrepr)


class Describer:
    """Runs where the tests run, which under xdist is another process than the recorder's."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Pytest) -> Generator[None, Pytest, None]:
        report = (yield).get_result()
        if call.excinfo is not None and report.failed:
            error = call.excinfo.value
            kind = type(error).__name__
            if kind == "MultipleDoctestFailures":
                error = error.failures[0]
                kind = type(error).__name__
            if kind == "UnexpectedException":
                error = error.exc_info[1]
            elif kind == "DocTestFailure":
                error = AssertionError(f"expected {error.example.want!r}, got {error.got!r}")
            trace = call.excinfo.tb if error is call.excinfo.value else error.__traceback__
            report.soundstage_exception = describe(error, trace)

    def pytest_sessionfinish(self, session: Pytest) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["soundstage_strays"] = strays()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Pytest, None]:
    """A conftest.py that does not load ends pytest before its session starts."""
    outcome = yield
    error = outcome.excinfo[1] if outcome.excinfo else None
    path = claim() if hasattr(error, "path") else None
    if error is not None and path is not None:
        cause = error.__cause__ or error.__context__ or error
        events = Events(path)
        events.write("trouble", file=None, failure=failure("load", describe(cause, cause.__traceback__), error))
        events.end(None)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Pytest) -> None:
    path = claim()
    if path is None and not hasattr(config, "workerinput"):
        return
    # Each run must be of all the tests, whatever failed in it or in the run before.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    for name in ("lf", "stepwise", "stepwise_skip", "usepdb"):
        setattr(config.option, name, False)
    config.pluginmanager.register(Describer())
    if path is not None:
        config.pluginmanager.register(Recorder(Events(path), config))
