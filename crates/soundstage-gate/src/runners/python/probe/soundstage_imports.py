"""Makes the tests import this side's code, wherever the project is installed from."""

import os
import sys
from importlib import machinery, util
from types import ModuleType
from typing import Iterator, List, Optional, Sequence, Tuple

ROOT = os.path.realpath(os.environ.get("SOUNDSTAGE_PROBE_ROOT", "."))
ORIGINAL = os.path.realpath(os.environ.get("SOUNDSTAGE_PROBE_ORIGINAL", ROOT))
PROBE = os.path.dirname(os.path.realpath(__file__))
INSTALLED = {"site-packages", "dist-packages", "__pypackages__"}


def _is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def _is_python_itself(path: str) -> bool:
    """An environment may lie in the user's checkout, and is no part of the project."""
    homes = (os.path.realpath(home) for home in (sys.prefix, sys.base_prefix))
    return any(_is_within(path, home) and not _is_within(ORIGINAL, home) for home in homes)


def _moved(path: str) -> Optional[str]:
    """This side's twin of a path in the user's own checkout."""
    real = os.path.realpath(path)
    if not _is_within(real, ORIGINAL) or _is_within(real, ROOT) or _is_within(real, PROBE):
        return None
    inside = os.path.relpath(real, ORIGINAL)
    if INSTALLED.intersection(inside.split(os.sep)) or _is_python_itself(real):
        return None
    return os.path.normpath(os.path.join(ROOT, inside))


class Redirect:
    """Asks the other finders, an editable install's among them, and moves their answer to this side."""

    def __init__(self) -> None:
        self.asking: List[Tuple[str, int]] = []

    def find_spec(
        self, name: str, path: Optional[Sequence[str]] = None, target: Optional[ModuleType] = None
    ) -> Optional[machinery.ModuleSpec]:
        from _thread import get_ident

        # Another finder may ask all the others too, and so come back here.
        question = (name, get_ident())
        if question in self.asking:
            return None
        self.asking.append(question)
        try:
            for finder in list(sys.meta_path):
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    return self.move(name, spec)
            return None
        finally:
            self.asking.remove(question)

    def move(self, name: str, spec: machinery.ModuleSpec) -> Optional[machinery.ModuleSpec]:
        folders = spec.submodule_search_locations
        moved_folders = None if folders is None else [_moved(folder) or folder for folder in folders]
        if not spec.has_location or spec.origin is None:
            if folders is not None and moved_folders != list(folders):
                spec.submodule_search_locations = moved_folders
            return spec
        file = _moved(spec.origin)
        if file is None:
            return spec
        if os.path.isfile(file):
            return util.spec_from_file_location(name, file, submodule_search_locations=moved_folders)
        # The change may have turned a module into a package, or the reverse.
        parent = os.path.dirname(file if folders is None else os.path.dirname(file))
        found = machinery.PathFinder.find_spec(name, [parent])
        if found is None:
            raise ModuleNotFoundError(f"No module named {name!r} on this side", name=name)
        return found


def redirect() -> None:
    sys.path[:] = [(os.path.isabs(entry) and _moved(entry)) or entry for entry in sys.path]
    sys.meta_path.insert(0, Redirect())


def _import_folders() -> List[str]:
    """Where the projects of this checkout keep their top-level modules."""
    import glob

    projects = {ROOT}
    for depth in ("*", os.path.join("*", "*")):
        for name in ("pyproject.toml", "setup.py"):
            projects.update(map(os.path.dirname, glob.glob(os.path.join(glob.escape(ROOT), depth, name))))
    folders = (os.path.join(project, below) for project in projects for below in ("", "src", "lib", "python"))
    # What lies in a package cannot be imported from the top.
    return [f for f in folders if os.path.isdir(f) and not os.path.exists(os.path.join(f, "__init__.py"))]


def strays() -> Iterator[Tuple[str, str]]:
    """The project's modules that came from elsewhere and differ from this side's: an installed copy, say."""
    import filecmp

    folders = [(folder, set(os.listdir(folder))) for folder in _import_folders()]
    standard = os.path.dirname(os.path.realpath(os.__file__))
    for name, module in list(sys.modules.items()):
        try:
            # A plain look-up would make a lazy module load.
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if not isinstance(file, str) or name in ("__main__", "sitecustomize") or not os.path.isfile(file):
            continue
        if _moved(file) is not None:
            yield name, file
            continue
        real = os.path.realpath(file)
        installed = INSTALLED.intersection(real.split(os.sep))
        if not real.endswith(".py") or (not installed and (_is_within(real, ROOT) or _is_within(real, standard))):
            continue
        parts = name.split(".")
        parts = [*parts, "__init__.py"] if real.endswith("__init__.py") else [*parts[:-1], parts[-1] + ".py"]
        twins = [os.path.join(folder, *parts) for folder, names in folders if parts[0] in names]
        twins = [twin for twin in twins if os.path.isfile(twin)]
        if twins and not any(filecmp.cmp(twin, real, shallow=False) for twin in twins):
            yield name, file
