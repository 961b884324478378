"""Finds out, before the search, which of the cases that it starts from cannot repeat."""

from collections.abc import Iterator

from harness.model.case import Case
from harness.model.policy import Policy
from harness.workers.answers import OUT_OF_TIME
from harness.workers.pool import Task
from harness.workflows.explore.schedule import Stage
from harness.workflows.explore.search import Search, program_of
from harness.workflows.play import longest_seconds, no_goldens, play
from harness.workflows.updating import cures, steadiness, worlds


def faults(search: Search, for_goldens: bool) -> Iterator[tuple[Case, str | None]]:
    """The first case of each program, with why it cannot repeat, and the cure. A golden must also last."""
    firsts: dict[object, Case] = {}
    for case in search.written:
        firsts.setdefault((program_of(case), case.pin), case)
    cases = list(firsts.values())
    search.build(cases)
    tasks = (Task(_fault, (case, for_goldens), longest_seconds([case], steadiness.MOST_RUNS)) for case in cases)
    with search.during(Stage.CHECKING):
        found = list(search.pool.ordered(tasks))
    for case, fault in zip(cases, found, strict=True):
        if fault is OUT_OF_TIME:
            search.unchecked.append(case)
        yield case, fault if isinstance(fault, str) else None


def _fault(case: Case, for_goldens: bool) -> str | None:
    played = play(case, Policy(cold=True), read=no_goldens)
    if not played.transcripts or any(map(worlds.is_blocked, played.transcripts.values())):
        # The search reports that.
        return None
    among = worlds.WORLDS if for_goldens else worlds.SAME_DAY
    found = steadiness.unsteadiness(played, among=among)
    return cures.with_advice(found.why, played._replace(result=found.result), among) if found else None
