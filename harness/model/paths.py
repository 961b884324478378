"""Questions about absolute paths that their text can answer."""

import os
import re
from collections.abc import Iterator, Set

YAML_SUFFIXES = (".yaml", ".yml")
"""Those of case, program and seed files. A new file gets the first."""
GIT_RULES_COMMENT = "Goldens are compared byte for byte."
"""It heads the rules that the harness adds to a `.gitattributes`."""


def upwards(folder: str) -> Iterator[str]:
    """The folder, and then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies under it."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def is_within_any(path: str, places: Set[str]) -> bool:
    """Whether the path is one of the places, or lies under one."""
    return not places.isdisjoint(upwards(path))


def is_golden(path: str) -> bool:
    """Whether it has a golden's name. Other tools write NAME.golden; ours for a saved file is CASE.FILE.golden."""
    return path.endswith(".screen") or (path.endswith(".golden") and os.path.basename(path).count(".") > 1)


def owner_stems(golden: str) -> Iterator[str]:
    """The case files that would use a golden by default, without their suffix: beside its folder, or beside it."""
    folder, name = os.path.split(golden)
    yield folder
    parts = name.split(".")
    for count in range(1, len(parts)):
        yield os.path.join(folder, ".".join(parts[:count]))


def is_temporary(name: str) -> bool:
    """Whether a folder of this name is one of the harness's own. They lie in the project if TMPDIR does."""
    return re.fullmatch(r"harness-[0-9a-z]{12,16}(?:-\w+)?", name) is not None
