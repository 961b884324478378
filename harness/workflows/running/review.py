"""`review`: accepts or rejects the differences of the last run, one change at a time."""

import os
import time
from collections.abc import Iterable, Sequence
from typing import Self

from harness.compare.diff import digest
from harness.goldens import store
from harness.load.suite import load
from harness.model.grouping import same_changes
from harness.model.results import CaseResult, Results
from harness.workers.pool import Pool, Task
from harness.workflows.play import await_second_after
from harness.workflows.reporting import results as stored
from harness.workflows.reporting.outcome import RunOutcome
from harness.workflows.running.budget import Budget
from harness.workflows.running.runner import Options, outcome
from harness.workflows.suite.renamed import Renames
from harness.workflows.updating import update
from harness.workflows.updating.sharing import Sharing


def changes_in(cases: Sequence[CaseResult]) -> set[update.Change]:
    differences = (difference for case in cases for run in case.runs for difference in run.differences)
    return {(os.path.realpath(one.expected_name), one.expected_digest, one.actual_digest) for one in differences}


def is_stale(case: CaseResult) -> bool:
    """Whether one of its goldens has changed since the run."""
    olds = ((store.read(path), expected) for path, expected, _ in changes_in([case]))
    return any((None if old is None else digest(old)) != expected for old, expected in olds)


def _versions(files: Iterable[str]) -> list[int | None]:
    return [os.stat(file).st_ctime_ns if os.path.exists(file) else None for file in files]


class _Suite:
    """The failed cases as their files now have them. Loading them anew for each change would take quadratic time."""

    def __init__(self, files: list[str]) -> None:
        self.cases = {case.id: case for case in load(list(filter(os.path.exists, files)))}
        self.sharing = Sharing(list(self.cases.values()))
        sources = list({*files, *(source for case in self.cases.values() for source in case.sources)})
        self._versions = dict(zip(sources, _versions(sources), strict=True))

    def is_current(self, shown: Sequence[CaseResult]) -> bool:
        files = [source for case in shown if case.id in self.cases for source in self.cases[case.id].sources]
        return _versions(files) == [self._versions[file] for file in files]


class Review:
    """The answers are saved as it ends, however it ends."""

    def __init__(self, folder: str, pool: Pool) -> None:
        self._folder, self._pool = folder, pool
        self._results = stored.read(folder)
        self._cases = {case.id: case for case in self._results.cases}
        self._suite: _Suite | None = None
        self._began = time.time()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.results != self._results:
            cases = tuple(map(Budget().fitted, self.results.cases))
            stored.save(self.results._replace(cases=cases), self._folder)
            RunOutcome({}, self._folder, self._results.targets).renew_page(stored.read_latest(self._folder))

    @property
    def results(self) -> Results:
        return self._results._replace(cases=tuple(self._cases.values()))

    def pending(self) -> list[list[CaseResult]]:
        """The cases that could be accepted, with those that show the same change together."""
        return same_changes(
            [case for case in self.results.cases if case.acceptable and case.signature and not case.rejected]
        )

    def reject(self, cases: Sequence[CaseResult]) -> None:
        self._cases |= {case.id: case._replace(rejected=True) for case in cases}

    def accept(self, shown: Sequence[CaseResult]) -> list[CaseResult]:
        """Play the cases again, and write their goldens only if they give the very output that was shown."""
        options = Options(update=True, timeout=self._results.timeout, sync=self._results.sync)
        if self._suite is None or not self._suite.is_current(shown):
            self._suite = _Suite(sorted({case.file for cases in self.pending() for case in cases}))
        current = self._suite.cases
        refusals = {case.id: "the case no longer exists" for case in shown if case.id not in current}
        refusals |= {case.id: "its golden has changed since the run; run it again" for case in shown if is_stale(case)}
        groups = self._suite.sharing.groups([options.applied(current[c.id]) for c in shown if c.id not in refusals])
        groups = list(map(Renames(list(current.values())).with_unused, groups))
        done = [case._replace(refusal=refusals[case.id]) for case in shown if case.id in refusals]
        approved = (changes_in([self._cases[case.id] for case in group.cases]) for group in groups)
        tasks = (
            Task(update.write_approved, (group, options.policy, changes), update.seconds(group))
            for group, changes in zip(groups, approved, strict=True)
        )
        await_second_after(self._began)
        for group, value in zip(groups, self._pool.ordered(tasks), strict=True):
            done += outcome(group.cases, value)
        self._cases |= {case.id: case.without_failed_sessions() for case in done}
        return done
