"""Takes steps out of a session, for as long as it still shows what it is wanted for."""

import itertools
import math
from collections.abc import Callable, Iterator

from harness.model.case import Case
from harness.model.steps import Step
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.explore.trial import SessionPlan, Trial


def shrunk(
    start: Trial,
    usual_seed: int,
    needed: Callable[[Trial], int | None],
    task: Callable[[SessionPlan], Task[Trial]],
    pool: Pool,
    tries: float = math.inf,
) -> Trial:
    """`needed` gives the number of a trial's steps that it takes to show the thing, or None if it does not.

    It goes on until no single step can go, or `tries` sessions have been played.
    """
    best, length = start, needed(start)
    while length is not None:
        best = best._replace(case=best.case._replace(steps=best.case.steps[:length]))
        simpler = [best.case._replace(seed=usual_seed)] if best.case.seed != usual_seed else []
        candidates = itertools.islice(
            itertools.chain(simpler, _without_some(best.case)), None if tries == math.inf else int(tries)
        )
        found, length, tried = _first(candidates, needed, task, pool)
        best, tries = found or best, tries - tried
    return best


def _first(
    candidates: Iterator[Case],
    needed: Callable[[Trial], int | None],
    task: Callable[[SessionPlan], Task[Trial]],
    pool: Pool,
) -> tuple[Trial | None, int | None, int]:
    """The first that will do, the steps that it needs, and its number. Others that were under way do not count."""
    found: list[tuple[Trial, int, int]] = []
    tasks = (task(SessionPlan(case)) for case in itertools.takewhile(lambda _: not found, candidates))
    for number, trial in enumerate(pool.ordered(tasks), 1):
        if not found and not isinstance(trial, Lost) and (length := needed(trial)) is not None:
            found.append((trial, length, number))
    return found[0] if found else (None, None, 0)


def _without_some(case: Case) -> Iterator[Case]:
    return (case._replace(steps=steps) for steps in _shorter(case.steps))


def _shorter(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """Long stretches are cut on a grid, and short ones everywhere, since a menu takes steps in twos and threes."""
    seen = set()
    halves = [len(steps) >> shift for shift in range(len(steps).bit_length()) if len(steps) >> shift > 3]
    cuts = [(0, len(steps) - 1)] if len(steps) > 1 else []
    cuts += [(start, size) for size in halves for start in range(0, len(steps), size)]
    cuts += [(start, size) for size in (1, 2, 3) for start in range(len(steps) - size + 1)]
    for start, size in cuts:
        if (rest := steps[:start] + steps[start + size :]) not in seen:
            seen.add(rest)
            yield rest
