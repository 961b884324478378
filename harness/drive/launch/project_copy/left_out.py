"""Finds the harness's own files in a project: goldens and reports. They are not the program's, and are not copied."""

import fnmatch
import os
import re
from collections.abc import Collection

from harness.model.paths import GIT_RULES_COMMENT, is_golden

_CASE_SUFFIXES = (".yaml", ".yml")
_CASE_KEY = rb"\b(?:command|implementations|program)\W?\s*:"
_RESULTS = "results.json"
_RESULTS_START = rb'\{\s*"version": \d+,\s*"summary": \{\s*"passed"'
_REPORTS = frozenset({_RESULTS, "coverage.lcov", "refused.json"})
_PAGE = "index.html"
_PAGE_START = rb"(?s)<!doctype html>.*<title>Transcripts "
_ATTRIBUTES = ".gitattributes"
_OWN_ATTRIBUTES = rb"# %s\s+(?:\S+ -text\s+)+" % re.escape(GIT_RULES_COMMENT.encode())


def own_files(folder: str, names: Collection[str], goldens_read: Collection[str]) -> set[str]:
    """Those of the names in a folder that are goldens which the case does not read, their rules for git, or reports."""
    goldens = {name for name in names if is_golden(name)}
    if goldens and not _is_stem_of_a_case_file(folder):
        goldens = {name for name in goldens if _lies_beside_its_case_file(folder, name, names)}
    own = {name for name in goldens if not any(fnmatch.fnmatchcase(name, pattern) for pattern in goldens_read)}
    if _RESULTS in names and re.match(_RESULTS_START, _start_of(os.path.join(folder, _RESULTS), 100)):
        own |= _REPORTS.intersection(names)
        if re.match(_PAGE_START, _start_of(os.path.join(folder, _PAGE), 4096)):
            own.add(_PAGE)
    if _ATTRIBUTES in names and re.fullmatch(_OWN_ATTRIBUTES, _start_of(os.path.join(folder, _ATTRIBUTES), 1 << 16)):
        own.add(_ATTRIBUTES)
    return own


def is_own_folder(folder: str, names: Collection[str], own: set[str]) -> bool:
    """Whether the folder is there only for the harness's own files. A run makes `reports` before it writes in it."""
    return (bool(own) or os.path.basename(folder) == "reports") and set(names) - own <= {".gitignore"}


def _lies_beside_its_case_file(folder: str, golden: str, names: Collection[str]) -> bool:
    stems = (golden[: dot.start()] for dot in re.finditer(r"\.", golden))
    listed = (stem for stem in stems if any(stem + suffix in names for suffix in _CASE_SUFFIXES))
    return any(_is_stem_of_a_case_file(os.path.join(folder, stem)) for stem in listed)


def _is_stem_of_a_case_file(stem: str) -> bool:
    return any(re.search(_CASE_KEY, _start_of(stem + suffix, 1 << 16)) for suffix in _CASE_SUFFIXES)


def _start_of(path: str, length: int) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(length)
