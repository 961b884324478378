"""`check`: every invalid file of a suite, and every golden that no case uses."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from harness.goldens import store
from harness.load.resolve import Loader, fold
from harness.load.suite import DEFAULT_TARGET, case_files, collisions, split_target, suite_root, users_of, walk
from harness.model.case import Case
from harness.model.errors import Fault, HarnessError, InvalidFiles
from harness.model.text import visible


class Checked(NamedTuple):
    cases: int
    faults: list[Fault]
    unused: list[str]


def check(targets: Sequence[str]) -> Checked:
    paths = [split_target(target)[0] for target in targets or [DEFAULT_TARGET]]
    files = list(dict.fromkeys(file for path in paths for file in case_files(path)))
    if not files:
        raise HarnessError(f"no cases found in {visible(', '.join(targets) or DEFAULT_TARGET)}; try `harness init`")
    loader = Loader()
    cases = [case for file in files for case in loader.cases(file)]
    for root in {suite_root(path) for path in paths}:
        loader.check_programs_and_seeds(root)
    faults = loader.faults + collisions(cases)
    # What an invalid file uses cannot be known, so what lies in its usual places is not called unused.
    doubtful = tuple(os.path.splitext(os.path.abspath(fault.place.file))[0] + end for fault in faults for end in "./")
    found = [golden for path in paths for golden in _goldens(path) if not golden.startswith(doubtful)]
    unused = _unused(list(dict.fromkeys(found)), cases)
    try:
        unused = _unused(unused, users_of(unused, paths)) if unused else []
    except InvalidFiles as error:
        faults += error.faults
    return Checked(len(cases), sorted(set(faults)), unused)


def _goldens(path: str) -> list[str]:
    """Those under a folder, or those in the usual places of one case file. Links to folders are not followed."""
    if os.path.isdir(path):
        return [file for file in walk(path, strict=False, links=False) if store.is_golden(file)]
    stem = os.path.splitext(path)[0]
    return [golden for golden in _goldens(os.path.dirname(path)) if golden.startswith((stem + ".", stem + "/"))]


def _unused(goldens: list[str], cases: list[Case]) -> list[str]:
    """A file that a case reads as its input, copies, or names in its command is in use too."""
    read = {path for case in cases for path in (*case.goldens.values(), *case.sources)}
    copied = {fixture.source for case in cases for fixture in case.files or () if fixture.source}
    words = {(case.cwd, case.folder, word) for case in cases for one in case.implementations for word in one.command}
    read |= {
        os.path.join(cwd, word.replace("$HARNESS_DIR", folder)) for cwd, folder, word in words if store.is_golden(word)
    }
    used = {fold(os.path.realpath(path)) for path in read | copied}
    folders = tuple(os.path.join(os.path.realpath(path), "") for path in copied)
    real = {golden: os.path.realpath(golden) for golden in goldens}
    return [golden for golden in goldens if fold(real[golden]) not in used and not real[golden].startswith(folders)]


def prune(unused: list[str]) -> None:
    for path in unused:
        store.delete(path)
