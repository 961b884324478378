"""Which failures of the last run a new one has not tried again."""

import os
from collections.abc import Sequence

from harness.load.suite import split_target
from harness.model.results import CaseResult, Results


def still_failing(last: Results, cases: Sequence[CaseResult], tried_all: bool) -> tuple[str, ...]:
    """`tried_all` says that a case which is not among `cases` no longer exists."""
    before, now = ({case.id: case for case in side} for side in (last.failed, cases))

    def remains(name: str) -> bool:
        if name not in now:
            return not tried_all and os.path.exists(split_target(name)[0])
        case = now[name]
        if case.status == "failed" or not case.left_out:
            return False
        if name not in before or not case.golden:
            return True
        return any(run.status == "failed" and run.implementation in case.left_out for run in before[name].runs)

    return tuple(filter(remains, dict.fromkeys(last.failing)))
