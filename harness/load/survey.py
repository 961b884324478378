"""Every case around some paths, selected or not, to find out who else uses a golden."""

import contextlib
import functools
import json
import os
import re
from collections.abc import Iterable

from harness.load import nodes
from harness.load.project import suite_root
from harness.load.resolve import Loader
from harness.load.suite import is_case_file, walk
from harness.load.textfile import MAX_YAML_BYTES, read_bytes
from harness.model.case import Case, relative_path
from harness.model.errors import Fault, InvalidFiles, Place
from harness.model.paths import is_temporary, owner_stems

_TOOLS_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__", ".git", ".hg", ".cache"})
_CASE_KEYS = frozenset({"cases", "command", "implementations", "program"})


def belongs_to_a_tool(folder: str) -> bool:
    if is_temporary(os.path.basename(folder)):
        return True
    marks = ("pyvenv.cfg", "CACHEDIR.TAG")
    return os.path.basename(folder) in _TOOLS_FOLDERS or any(os.path.exists(os.path.join(folder, m)) for m in marks)


def identity(case: Case) -> tuple[str, str]:
    """The same for one case, by whichever link its file was reached."""
    return os.path.realpath(case.sources[0]), case.id.removeprefix(case.place.file)


def legible(path: str) -> str:
    """What can be made out in a file that did not load."""
    with contextlib.suppress(InvalidFiles):
        data = read_bytes(path, MAX_YAML_BYTES)
        return data.decode(json.detect_encoding(data), "replace")
    return ""


def is_meant_as_cases(path: str) -> bool:
    """Tells a case file, valid or not, from another tool's YAML."""
    text = legible(path)
    try:
        root = nodes.parse(text, path, [])
    except InvalidFiles:
        return not _CASE_KEYS.isdisjoint(re.findall(r"(?m)^\W?(\w+)\W?:", text))
    return isinstance(root, nodes.Mapping) and not _CASE_KEYS.isdisjoint(root.entries)


class Survey:
    """It also takes in folders that a run passes over, such as `reports/`, since a case there can be run by name."""

    def __init__(self, near: Iterable[str], superseded: Iterable[str] = ()) -> None:
        """The faults of a `superseded` file do not count, since the caller has a valid text for it."""
        excused = set(map(os.path.realpath, superseded))
        roots = {suite_root(folder) for folder in {p if os.path.isdir(p) else os.path.dirname(p) for p in near}}
        self._files = sorted({file for root in roots for file in walk(root, belongs_to_a_tool, strict=False)})
        self._invalid: dict[str, list[Fault]] = {}
        self.cases: list[Case] = []
        loader = Loader()
        for file in self._files:
            if is_case_file(os.path.basename(file)):
                self.cases += loader.cases(file)
                if loader.faults:
                    if os.path.realpath(file) not in excused:
                        self._invalid[file] = loader.faults
                    # A new loader reports the faults of a program again, for each file that names it.
                    loader = Loader()

    @functools.cached_property
    def links(self) -> dict[str, str]:
        """Each link to a file, with that file's real path."""
        return {file: os.path.realpath(file) for file in self._files if os.path.islink(file)}

    def doubts(self, goldens: Iterable[str]) -> list[Fault]:
        """The faults of each invalid file that may use one of these goldens, with a line that says so."""
        if not self._invalid:
            return []
        real = set(map(os.path.realpath, goldens))
        paths = sorted(real | {link for link, target in self.links.items() if target in real})
        owners = {stem: path for path in paths for stem in owner_stems(_in_real_folder(path))}
        names = {os.path.basename(path).split(".")[0]: path for path in paths}
        found = []
        for file, faults in self._invalid.items():
            text = "".join(map(legible, {file, *(fault.place.file for fault in faults)}))
            named = (path for name, path in names.items() if name in text) if re.search(r"transcript\W*:", text) else ()
            if golden := owners.get(os.path.splitext(_in_real_folder(file))[0]) or next(iter(named), None):
                why = f"this file may use {relative_path(golden)}, so that is left alone until the file is valid"
                found += [*faults, Fault(Place(relative_path(file)), why)]
        return found


def _in_real_folder(path: str) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
