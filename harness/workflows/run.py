"""Runs cases in parallel, and gives their results in the order of the cases."""

import itertools
import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from harness.model.case import Case
from harness.model.results import CaseResult, Results
from harness.workflows.play import aborted, allowance, result_of
from harness.workflows.pool import Pool, Task
from harness.workflows.select import narrowed
from harness.workflows.worker import Lost


class Options(NamedTuple):
    update: bool = False
    repeat: int = 1
    stop_at_failure: bool = False
    timeout: float | None = None
    sync: Literal["auto", "quiet"] = "auto"
    implementations: Sequence[str] = ()
    """Run only these. An update runs them all, since all must agree."""

    def applied(self, case: Case) -> Case:
        case = case if self.update else narrowed(case, self.implementations)
        if self.timeout is None and self.sync == "auto":
            return case
        return case._replace(timeout=self.timeout or case.timeout, sync=self.sync)


Batch = tuple[Sequence[Case], Task[list[CaseResult]]]
"""A task, and the cases for which it gives results."""


def batches(cases: Sequence[Case], options: Options) -> list[Batch]:
    cases = [options.applied(case) for case in cases]
    if not options.update:
        return [([case], Task(result_of, (case, options.repeat), allowance([case], options.repeat))) for case in cases]
    from harness.workflows import update

    groups = [group._replace(others=tuple(map(options.applied, group.others))) for group in update.groups(cases)]
    return [(group.cases, update.task(group, options.repeat)) for group in groups]


def outcome(cases: Sequence[Case], value: list[CaseResult] | Lost) -> list[CaseResult]:
    return [aborted(case, value.why) for case in cases] if isinstance(value, Lost) else value


def run(cases: Sequence[Case], options: Options, pool: Pool, report: Callable[[CaseResult], None]) -> Results:
    """Calls `report` for each result in turn. After Ctrl-C, it still gives the results so far."""
    started, clock = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), time.monotonic()
    planned = batches(cases, options)
    waiting: dict[str, CaseResult] = {}
    results: list[CaseResult] = []
    stopping = interrupted = False

    def release(case: Case) -> None:
        results.append(waiting.pop(case.id))
        report(results[-1])

    # With -x, the results end at the first failure in the order of the cases, whichever finished first. An update
    # waits for all that it has started, since each may write a golden.
    cut = options.stop_at_failure and not options.update

    def is_over() -> bool:
        return len(results) == len(cases) or (cut and bool(results) and results[-1].status == "failed")

    tasks = (task for _, task in itertools.takewhile(lambda _: not stopping, planned))
    # The last tasks go only to a worker that is free, so that two slow ones do not end up behind each other.
    early = 0 if options.stop_at_failure else max(0, len(planned) * 9 // 10 - 8)
    try:
        for number, value in pool.unordered(tasks, early):
            for result in outcome(planned[number][0], value):
                waiting[result.id] = result
                stopping |= options.stop_at_failure and result.status == "failed"
            while not is_over() and cases[len(results)].id in waiting:
                release(cases[len(results)])
            if is_over():
                break
    except KeyboardInterrupt:
        interrupted = True
    pool.abandon()
    for case in () if is_over() else cases:
        if case.id in waiting:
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
