"""Plays a group of cases and writes its goldens, for `run --update`, `review`, `record` and pytest alike."""

import functools
import os
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from harness.compare import older_formats, verdict
from harness.compare.diff import digest
from harness.compare.secrets import hide_in_message
from harness.goldens import store
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.timing import Timing
from harness.workers.pool import Later, Task
from harness.workflows.play import Played, changed_goldens, longest_seconds, next_second, play, with_pin_hints
from harness.workflows.updating import refusals, steadiness
from harness.workflows.updating.sharing import Group

T = TypeVar("T")

Change = tuple[str, str | None, str]
"""A golden's real path, with the digests of its old and its new content."""


class Proposal(NamedTuple):
    results: list[CaseResult]
    files: dict[str, bytes]
    """What may be written. Empty if nothing has changed, or the change is refused."""
    files_written: tuple[str, ...] = ()
    """What the program wrote in its copy of the project, with no secret in the names."""


def seconds(group: Group, repeat: int = 1) -> float:
    """The longest that the update of a group may rightly take."""
    cases = *group.cases, *group.others
    confirming = 3 * Timing().confirmation * sum(len(case.implementations) for case in cases)
    return longest_seconds(cases, 2 * repeat + steadiness.MOST_RUNS) + confirming


def task(group: Group, policy: Policy, repeat: int = 1) -> Task[list[CaseResult]]:
    """Writes the group's goldens, if the rules allow it."""
    return Task(begin, (group, policy, repeat, _write), seconds(group, repeat))


def task_from(reference: str, group: Group, policy: Policy, repeat: int) -> Task[list[CaseResult]]:
    """The same, by the word of one implementation. The others are then judged against what it gave."""

    def narrowed(case: Case) -> Case:
        alone = tuple(one for one in case.implementations if one.name == reference)
        return case._replace(implementations=alone) if alone and case.has_golden else case

    alone = group._replace(cases=tuple(map(narrowed, group.cases)), others=tuple(map(narrowed, group.others)))
    return Task(
        begin,
        (alone, policy, repeat, functools.partial(_write_and_judge, group.cases, policy)),
        2 * seconds(group, repeat),
    )


def _write_and_judge(cases: Sequence[Case], policy: Policy, group: Group, played: list[Played]) -> list[CaseResult]:
    return [
        result
        if result.status != "passed" or case == alone
        else play(case, policy).result._replace(updated=result.updated, written=result.written)
        for case, alone, result in zip(cases, group.cases, _write(group, played), strict=True)
    ]


def proposal_task(group: Group) -> Task[Proposal]:
    """Says what the group's goldens should become, and writes nothing."""
    return Task(begin, (group, Policy(), 1, _propose), seconds(group))


def begin(group: Group, policy: Policy, repeat: int, finish: Callable[[Group, list[Played]], T]) -> T | Later[T]:
    """Play the group. If a golden is to change and no tracer can show another time, the rest waits for one."""
    played = _first_runs(group, policy, repeat)
    protected = {path for path, _ in group.protected}
    played = _in_current_formats(group, policy, repeat, played, _older_goldens(played) - protected)
    if steadiness.has_tracer() or not changed_goldens(played) or refusals.evident(group, played):
        return finish(group, played)
    return Later(next_second(played), Task(finish, (group, played), 4 * seconds(group)))


def _write(group: Group, played: list[Played]) -> list[CaseResult]:
    return _written(_propose(group, played))


def write_approved(group: Group, policy: Policy, approved: Collection[Change]) -> list[CaseResult]:
    """Write only these very changes."""
    played = _first_runs(group, policy, 1)
    files = changed_goldens(played)
    if not refusals.evident(group, played) and any(change not in approved for change in _changes(files)):
        results = [one.result for one in played[: len(group.cases)]]
        return _refused(results, "the output is no longer the one that was reviewed; run it again")
    changing = set(map(os.path.realpath, files))
    return _written(_propose(group, _in_current_formats(group, policy, 1, played, _older_goldens(played) & changing)))


def _written(proposal: Proposal) -> list[CaseResult]:
    if not proposal.files:
        return proposal.results
    try:
        store.write(proposal.files)
    except HarnessError as error:
        return _refused(proposal.results, str(error))
    return [accepted(result) for result in proposal.results]


def _changes(files: dict[str, bytes]) -> list[Change]:
    olds = {path: store.read(path) for path in files}
    return [(os.path.realpath(p), None if old is None else digest(old), digest(files[p])) for p, old in olds.items()]


def _first_runs(
    group: Group, policy: Policy, repeat: int, read: Callable[[Case], verdict.Goldens] = store.read_all
) -> list[Played]:
    """From cold launches. Cases that were not selected play only if they have a change to agree to."""
    cold = policy._replace(cold=True)
    played = [play(case, cold, repeat, read) for case in group.cases if not case.skip]
    if any(one.result.status == "failed" for one in played) and not refusals.unsound(played, len(played)):
        played += [play(case, cold, 1, read) for case in group.others]
    return played


def _older_goldens(played: list[Played]) -> set[str]:
    """The real paths of the goldens whose format is no longer written."""
    return {
        os.path.realpath(content.path)
        for one in played
        for content in one.contents()
        if older_formats.is_older(one.case, content.output, content.old)
    }


def _in_current_formats(
    group: Group, policy: Policy, repeat: int, played: list[Played], older: set[str]
) -> list[Played]:
    """Runs that are made as if the `older` goldens were missing, so that those get written anew.

    A group that passes, and whose goldens cannot be written anew, keeps them.
    """
    if not older or refusals.evident(group, played):
        return played

    def read(case: Case) -> verdict.Goldens:
        paths = case.goldens.items()
        return {output: None if os.path.realpath(path) in older else store.read(path) for output, path in paths}

    anew = _first_runs(group, policy, repeat, read)
    return played if not changed_goldens(played) and refusals.evident(group, anew) else anew


def _propose(group: Group, played: list[Played]) -> Proposal:
    has_failed = any(one.result.status == "failed" for one in played)
    objection = refusals.objection(group, played) if has_failed else None
    files = changed_goldens(played) if has_failed and not objection else {}
    if files:
        played = list(map(with_pin_hints, played))
    by_id = {one.case.id: one.result for one in played}
    if objection and objection.result:
        by_id[objection.result.id] = objection.result
    results = [by_id.get(case.id) or verdict.outline(case, "skipped") for case in group.cases]
    return Proposal(_refused(results, objection.why) if objection else results, files, _files_written(played))


def _files_written(played: list[Played]) -> tuple[str, ...]:
    runs = [run for one in played for run in one.transcripts.values()]
    return tuple(sorted({hide_in_message(path, run.secrets) for run in runs for path in run.files_written}))


def _refused(results: list[CaseResult], why: str) -> list[CaseResult]:
    return [result._replace(refusal=why) if result.status == "failed" else result for result in results]


def accepted(result: CaseResult) -> CaseResult:
    """A case's result once its output has become its golden."""
    if result.status != "failed":
        return result
    runs = tuple(run.as_passed() if run.status == "failed" else run for run in result.runs)
    written = dict.fromkeys(one.expected_name for run in result.runs for one in run.differences)
    return result._replace(status="passed", runs=runs, updated=True, written=tuple(written))
