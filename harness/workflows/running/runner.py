"""Runs cases in parallel, and gives their results in the order of the cases."""

import functools
import itertools
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from harness.model.case import Case
from harness.model.policy import Policy, Sync
from harness.model.results import CaseResult, Results
from harness.report.results_file import timestamp
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import aborted, build_tasks, longest_seconds
from harness.workflows.running.budget import Budget
from harness.workflows.running.later_notes import LaterNotes
from harness.workflows.running.repeating import result_of
from harness.workflows.running.select import narrowed
from harness.workflows.running.ties import Ties
from harness.workflows.suite.renamed import Renames
from harness.workflows.updating import update
from harness.workflows.updating.sharing import Sharing


class Options(NamedTuple):
    update: bool = False
    repeat: int = 1
    stop_at_failure: bool = False
    timeout: float | None = None
    sync: Sync = "auto"
    implementations: Sequence[str] = ()
    """Run only these. An update runs them all, since all must agree."""
    reference: str | None = None
    """The implementation that an update takes its goldens from."""
    coverage: bool = False

    def applied(self, case: Case) -> Case:
        case = case if self.update else narrowed(case, self.implementations)
        return case._replace(timeout=self.timeout) if self.timeout else case

    def left_out(self, case: Case) -> tuple[str, ...]:
        chosen = {one.name for one in self.applied(case).implementations}
        return tuple(one.name for one in case.implementations if one.name not in chosen)

    @property
    def policy(self) -> Policy:
        return Policy(sync=self.sync, coverage=self.coverage)

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that can decide a verdict."""
        timeout = ("--timeout", f"{self.timeout:.12g}") if self.timeout else ()
        return timeout + (("--sync", self.sync) if self.sync != "auto" else ())


Batch = tuple[Sequence[Case], Task[list[CaseResult]]]
"""A task, and the cases for which it gives results."""


def batches(cases: Sequence[Case], options: Options) -> list[Batch]:
    cases = [options.applied(case) for case in cases]
    if not options.update:
        plays = options.repeat + 1 if options.coverage else options.repeat
        return [
            ([case], Task(result_of, (case, options.policy, options.repeat), longest_seconds([case], plays)))
            for case in cases
        ]
    groups = list(map(Renames(cases).with_unused, Sharing(cases).groups(cases)))
    groups = [group._replace(others=tuple(map(options.applied, group.others))) for group in groups]
    task = functools.partial(update.task_from, options.reference) if options.reference else update.task
    return [(group.cases, task(group, options.policy, options.repeat)) for group in groups]


def outcome(cases: Sequence[Case], value: list[CaseResult] | Lost) -> list[CaseResult]:
    """The results that a task gave for these cases, or a failure for each if it gave none."""
    return [aborted(case, value.why) for case in cases] if isinstance(value, Lost) else value


class Advisor:
    """Finds out whether a failure could really be accepted, which golden a renamed case had, and who wins a tie.

    A run that passes pays nothing for it.
    """

    def __init__(self, cases: Sequence[Case], updating: bool = False) -> None:
        self._cases = cases
        self._renames = Renames(cases, updating)
        self._ties = Ties(cases)

    @functools.cached_property
    def _sharing(self) -> Sharing:
        return Sharing(self._cases)

    @functools.cached_property
    def _selected(self) -> set[str]:
        return {case.id for case in self._cases}

    def awaits_others(self, case: Case, finished: Mapping[str, CaseResult]) -> bool:
        """Whether the advice on this case depends on a result that is still to come."""
        if finished[case.id].is_tied:
            return len(finished) < len(self._cases)
        if not finished[case.id].acceptable:
            return False
        return any(one.id in self._selected and one.id not in finished for one in self._sharing.sharers(case))

    def advised(self, case: Case, finished: Mapping[str, CaseResult]) -> CaseResult:
        result = self._renames.shown(case, finished[case.id])
        if result.is_tied:
            return self._ties.settled(case, result, finished)
        if not result.acceptable:
            return result
        if len(result.runs) < len(case.implementations):
            obstacle = "not every implementation ran; an update needs the others to give this output too"
            return result._replace(obstacle=obstacle)
        return result._replace(obstacle=self._sharing.obstacle(case, finished))


def run(cases: Sequence[Case], options: Options, pool: Pool, report: Callable[[CaseResult], None]) -> Results:
    """Calls `report` for each result in turn. After Ctrl-C, it still gives the results so far."""
    started, clock = timestamp(), time.monotonic()
    planned = batches(cases, options)
    finished: dict[str, CaseResult] = {}
    results: list[CaseResult] = []
    stopping = interrupted = False

    advisor, later_notes, budget = Advisor(cases, options.update), LaterNotes(), Budget()

    def release(case: Case) -> None:
        """Complete the result of a case whose turn has come, and report it."""
        result = later_notes.added(case, advisor.advised(case, finished))._replace(left_out=options.left_out(case))
        if result.status == "failed":
            result = result.without_failed_sessions()._replace(flags=options.flags)
        finished[case.id] = finished[case.id].without_session()
        result = budget.fitted(result)
        results.append(result)
        report(result)

    # With -x, the results end at the first failure in the order of the cases, whichever finished first. An update
    # waits for all that it has started, since each may write a golden.
    cut = options.stop_at_failure and not options.update

    def is_over() -> bool:
        return len(results) == len(cases) or (cut and bool(results) and results[-1].status == "failed")

    def is_ready(case: Case) -> bool:
        return case.id in finished and (stopping or not advisor.awaits_others(case, finished))

    tasks = (task for _, task in itertools.takewhile(lambda _: not stopping, planned))
    # The last tasks go only to a worker that is free, so that two slow ones do not end up behind each other.
    early = 0 if options.stop_at_failure else max(0, len(planned) * 9 // 10 - 8)
    try:
        list(pool.ordered(build_tasks(case for chosen, _ in planned for case in chosen)))
        for number, value in pool.unordered(tasks, early):
            for result in outcome(planned[number][0], value):
                finished[result.id] = result
                stopping |= options.stop_at_failure and result.status == "failed"
            while not is_over() and is_ready(cases[len(results)]):
                release(cases[len(results)])
            if is_over():
                break
    except KeyboardInterrupt:
        interrupted = True
    pool.abandon()
    if not is_over():
        for case in cases[len(results) :]:
            if case.id in finished:
                release(case)
    return Results(
        cases=tuple(results),
        started=started,
        seconds=round(time.monotonic() - clock, 3),
        interrupted=interrupted,
        not_run=len(cases) - len(results),
        sync=options.sync,
        timeout=options.timeout,
    )
