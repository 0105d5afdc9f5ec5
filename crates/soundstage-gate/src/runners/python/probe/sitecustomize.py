"""Python runs this as it starts, in the test runner and in every child of a test.

The probe's files keep to what Python 3.6 has.
"""

import os
import sys


def _run_the_hidden_one() -> None:
    """This file stands in front of any sitecustomize that the system or the project has."""
    from importlib import machinery, util

    here = os.path.dirname(os.path.abspath(__file__))
    rest = [entry for entry in sys.path if os.path.abspath(entry) != here]
    spec = machinery.PathFinder.find_spec("sitecustomize", rest)
    # The probe of an outer gate would come straight back here.
    if spec is None or spec.loader is None or spec.origin is None:
        return
    if not os.path.exists(os.path.join(os.path.dirname(spec.origin), "soundstage_events.py")):
        module = util.module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


def _start() -> None:
    import soundstage_imports

    soundstage_imports.redirect()
    if os.environ.get("SOUNDSTAGE_PROBE_RUNNER") == "unittest" and "SOUNDSTAGE_PROBE_EVENTS" in os.environ:
        import soundstage_unittest

        soundstage_unittest.watch()


if "SOUNDSTAGE_PROBE_ROOT" in os.environ:
    _start()
_run_the_hidden_one()
