"""Carries what each case reached from its worker to the harness, through the folder that they share."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from harness.drive import temporary
from harness.model.case import Case
from harness.model.results import SOLE_IMPLEMENTATION
from harness.model.text import encode, quoted
from harness.model.transcript import Transcript
from harness.workers import shared

DISTURBED = "it failed while measured and passed when not, so some lines may be missing"


class Reach(NamedTuple):
    lines: dict[str, set[int]]
    """For each real path that was loaded."""
    gaps: list[tuple[str, str]]
    """A program, and why it was not measured in full."""


def enter(case: Case, transcripts: Mapping[str, Transcript], *, disturbed: bool) -> None:
    lines: dict[str, list[int]] = {path: [] for one in transcripts.values() for path in one.files_loaded}
    for path, line in frozenset().union(*(one.lines_reached for one in transcripts.values())):
        lines[path].append(line)
    gaps = [(_program(case, name), why) for name, one in transcripts.items() for why in one.unmeasured]
    if disturbed:
        gaps.append((case.id, DISTURBED))
    os.makedirs(temporary.shared_folder(), 0o700, exist_ok=True)
    with open(_path(temporary.shared_folder(), case.id), "w", encoding="ascii") as file:
        json.dump([lines, gaps], file)


def total(ids: Iterable[str]) -> Reach:
    """What these cases reached together. One that was skipped or aborted has no entry."""
    reach = Reach({}, [])
    for case_id in ids:
        try:
            with open(_path(shared.folder(), case_id), encoding="ascii") as file:
                lines, gaps = json.load(file)
        except (FileNotFoundError, ValueError):
            continue
        for path, numbers in lines.items():
            reach.lines.setdefault(path, set()).update(numbers)
        reach.gaps.extend((program, why) for program, why in gaps)
    return reach


def _program(case: Case, implementation: str) -> str:
    """The cases of one file may have different commands."""
    name = case.program or case.place.file
    if implementation != SOLE_IMPLEMENTATION:
        return f"{name} ({implementation})"
    return case.program or f"{quoted(' '.join(case.implementations[0].command), 40)} in {name}"


def _path(folder: str, case_id: str) -> str:
    return os.path.join(folder, "lines-" + hashlib.sha256(encode(case_id)).hexdigest())
