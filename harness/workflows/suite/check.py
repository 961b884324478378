"""`check`: every invalid file of a suite, and every golden that no case uses."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.goldens import store
from harness.load.project import suite_root
from harness.load.resolve import Loader
from harness.load.suite import DEFAULT_TARGET, case_files, collisions, split_target
from harness.load.survey import Survey
from harness.model.errors import Fault, HarnessError
from harness.model.text import visible
from harness.workflows.suite.unused import claimed, goldens_at, not_owned_by, unused_among


class Checked(NamedTuple):
    cases: int
    faults: list[Fault]
    unused: list[str]
    claims: Mapping[str, str]
    """The unused goldens that a case without one may have had, each with the id of such a case."""


def check(targets: Sequence[str]) -> Checked:
    paths = [split_target(target)[0] for target in targets or [DEFAULT_TARGET]]
    files = list(dict.fromkeys(file for path in paths for file in case_files(path)))
    if not files:
        raise HarnessError(f"no cases found in {visible(', '.join(targets) or DEFAULT_TARGET)}; try `harness record`")
    loader = Loader()
    cases = [case for file in files for case in loader.cases(file)]
    for root in {suite_root(path) for path in paths}:
        loader.check_programs_and_seeds(root)
    faults = loader.faults + collisions(cases)
    # What an invalid file uses cannot be known, so what lies in its usual places is not called unused.
    doubtful = tuple(os.path.splitext(os.path.abspath(fault.place.file))[0] + end for fault in faults for end in "./")
    found = [golden for path in paths for golden in goldens_at(path) if not golden.startswith(doubtful)]
    claims = {}
    if unused := not_owned_by(cases, found):
        survey = Survey(paths)
        unused = unused_among(unused, cases, survey)
        faults += survey.doubts(unused)
        claims = claimed(unused, [*cases, *survey.cases])
    return Checked(len(cases), sorted(set(faults)), unused, claims)


def prune(unused: list[str]) -> None:
    for path in unused:
        store.delete(path)
