"""`review`: accepts or rejects the differences of the last run, one change at a time."""

import os
from collections.abc import Sequence

from harness.compare.diff import digest
from harness.goldens import store
from harness.load.suite import load
from harness.model.results import CaseResult, Results, same_changes
from harness.workflows import results as stored
from harness.workflows import update
from harness.workflows.pool import Pool
from harness.workflows.run import Options, outcome


def _changes(cases: Sequence[CaseResult]) -> set[update.Change]:
    differences = (difference for case in cases for run in case.runs for difference in run.differences)
    return {(os.path.realpath(one.expected_name), one.expected_digest, one.actual_digest) for one in differences}


def is_stale(case: CaseResult) -> bool:
    """Whether one of its goldens has changed since the run."""
    olds = ((store.read(path), expected) for path, expected, _ in _changes([case]))
    return any((None if old is None else digest(old)) != expected for old, expected in olds)


class Review:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.results: Results = stored.read(folder)

    def pending(self) -> list[list[CaseResult]]:
        """The cases that could be accepted, with those that show the same change together."""
        return same_changes(
            [case for case in self.results.cases if case.acceptable and case.signature and not case.rejected]
        )

    def reject(self, cases: Sequence[CaseResult]) -> None:
        self._keep([case._replace(rejected=True) for case in cases])

    def accept(self, shown: Sequence[CaseResult], jobs: int | None) -> list[CaseResult]:
        """Play the cases again, and write their goldens only if they give the very output that was shown."""
        options = Options(update=True, timeout=self.results.timeout, sync=self.results.sync)
        current = {case.id: case for case in load(sorted({c.file for c in shown if os.path.exists(c.file)}))}
        refusals = {case.id: "the case no longer exists" for case in shown if case.id not in current}
        refusals |= {case.id: "its golden has changed since the run; run it again" for case in shown if is_stale(case)}
        groups = update.groups([options.applied(current[case.id]) for case in shown if case.id not in refusals])
        by_id = {case.id: case for case in shown}
        done = [case._replace(refusal=refusals[case.id]) for case in shown if case.id in refusals]
        with Pool(jobs) as pool:
            tasks = (update.task(group, 1, _changes([by_id[case.id] for case in group.cases])) for group in groups)
            for group, value in zip(groups, pool.ordered(tasks), strict=True):
                done += outcome(group.cases, value)
        self._keep(done)
        return done

    def _keep(self, cases: Sequence[CaseResult]) -> None:
        new = {case.id: case for case in cases}
        self.results = self.results._replace(cases=tuple(new.get(case.id, case) for case in self.results.cases))
        stored.save(self.results, self._folder)
