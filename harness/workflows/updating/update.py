"""The rules for writing a golden, which `run --update`, `review`, `record` and pytest share."""

import functools
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple, TypeVar

from harness.compare import older_formats, verdict
from harness.compare.diff import digest
from harness.compare.secrets import hide_in_message
from harness.goldens import store
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.timing import Timing
from harness.workers.pool import Later, Task
from harness.workflows.play import Played, longest_seconds, next_second, play, with_pin_hints
from harness.workflows.updating import steadiness, surroundings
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
    cases = *group.cases, *group.others
    return longest_seconds(cases, 2 * repeat + steadiness.MOST_RUNS) + 3 * Timing().confirmation * sum(
        len(case.implementations) for case in cases
    )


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
    if steadiness.has_tracer() or not _differing(played) or _refusal(group, played):
        return finish(group, played)
    return Later(next_second(played), Task(finish, (group, played), 4 * seconds(group)))


def _write(group: Group, played: list[Played]) -> list[CaseResult]:
    return _written(_propose(group, played))


def write_approved(group: Group, policy: Policy, approved: Collection[Change]) -> list[CaseResult]:
    """Write only these very changes."""
    played = _first_runs(group, policy, 1)
    if not _refusal(group, played) and any(change not in approved for change in _changes(_differing(played))):
        results = [one.result for one in played[: len(group.cases)]]
        return _refused(results, "the output is no longer the one that was reviewed; run it again")
    changing = set(map(os.path.realpath, _differing(played)))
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
    if any(one.result.status == "failed" for one in played) and not _unsound(played, len(played)):
        played += [play(case, cold, 1, read) for case in group.others]
    return played


def _older_goldens(played: list[Played]) -> set[str]:
    """The real paths of the goldens whose format is no longer written."""
    return {
        os.path.realpath(path)
        for one in played
        for name, output, path, _ in _contents(one)
        if older_formats.is_older(one.case, output, one.goldens[name][output])
    }


def _in_current_formats(
    group: Group, policy: Policy, repeat: int, played: list[Played], older: set[str]
) -> list[Played]:
    """Runs that are made as if the `older` goldens were missing, so that those get written anew.

    A group that passes, and whose goldens cannot be written anew, keeps them.
    """
    if not older or _refusal(group, played):
        return played

    def read(case: Case) -> verdict.Goldens:
        paths = case.goldens.items()
        return {output: None if os.path.realpath(path) in older else store.read(path) for output, path in paths}

    anew = _first_runs(group, policy, repeat, read)
    return played if not _differing(played) and _refusal(group, anew) else anew


def _refusal(group: Group, played: list[Played]) -> str | None:
    """By the rules that need no further run."""
    changing = set(map(os.path.realpath, _differing(played)))
    protected = (why for path, why in group.protected if path in changing)
    selected = sum(not case.skip for case in group.cases)
    return _unsound(played, selected) or next(protected, None) or _disagreement(played)


def _propose(group: Group, played: list[Played]) -> Proposal:
    refusal, files = None, {}
    if any(one.result.status == "failed" for one in played):
        refusal = _advised(_refusal(group, played), played) or surroundings.refusal(played) or _unsteady(played)
        files = {} if refusal else _differing(played)
    if files:
        played = list(map(with_pin_hints, played))
    by_id = {one.case.id: one.result for one in played}
    results = [by_id.get(case.id) or verdict.outline(case, "skipped") for case in group.cases]
    return Proposal(_refused(results, refusal) if refusal else results, files, _files_written(played))


def _advised(refusal: str | None, played: list[Played]) -> str | None:
    """With the cure, if `--repeat` has already shown that the output varies."""
    unstable = next((one for one in played if "unstable" in one.result.reasons), None)
    return steadiness.with_advice(refusal, unstable) if refusal and unstable else refusal


def _files_written(played: list[Played]) -> tuple[str, ...]:
    runs = [run for one in played for run in one.transcripts.values()]
    return tuple(sorted({hide_in_message(path, run.secrets) for run in runs for path in run.files_written}))


def _unsound(played: list[Played], selected: int) -> str | None:
    for number, (case, result, *_) in enumerate(played):
        who = f" in {case.id}" if len(played) > 1 else ""
        if number >= selected:
            who += ", which shares the golden"
        faults = [reason for run in result.runs if not run.acceptable for reason in run.reasons]
        if faults := [reason for reason in dict.fromkeys(faults) if reason not in ("mismatch", "no-transcript")]:
            return f"only a sound run can become the golden, and this one{who} has another fault ({', '.join(faults)})"
        if result.equal is False:
            return f"the implementations disagree{who}; mend one, declare it in differs, or add --from NAME"
    return None


def _disagreement(played: list[Played]) -> str | None:
    """Cases must give the same content for each golden that they share, though they may end differently."""
    first_users: dict[str, tuple[Played, bytes]] = {}
    for one in played:
        for name, output, golden, content in _contents(one):
            earlier, theirs = first_users.setdefault(os.path.realpath(golden), (one, content))
            if not verdict.same(output, theirs, content):
                names = earlier.case.id, one.case.id
                conflict = verdict.difference("peer", names, output, theirs, one.case, one.transcripts[name])
                shown_in = next(index for index, side in enumerate(played) if side.result.status == "failed")
                side = played[shown_in]
                played[shown_in] = side._replace(result=side.result._replace(conflict=conflict))
                return f"{earlier.case.id} and {one.case.id} share {relative_path(golden)}, and they disagree"
    return None


def _unsteady(played: list[Played]) -> str | None:
    for number, one in enumerate(played):
        which = "" if len(played) == 1 else f" of {one.case.id}"
        if refusal := steadiness.refusal(one, which):
            played[number] = one._replace(result=refusal.result)
            return refusal.why
    return None


def _contents(played: Played) -> Iterator[tuple[str, str | None, str, bytes]]:
    """What each implementation gave for each of its goldens: its name, the output, the path and the content."""
    for name, transcript in played.transcripts.items() if played.case.has_golden else ():
        paths = played.case.with_goldens_of(name).goldens
        yield from ((name, output, paths[output], content) for output, content in verdict.contents(transcript).items())


def _differing(played: list[Played]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for one in played:
        for name, output, path, content in _contents(one):
            old = one.goldens[name][output]
            if old is None or not verdict.same(output, old, content):
                files.setdefault(path, content)
    return files


def _refused(results: list[CaseResult], why: str) -> list[CaseResult]:
    return [result._replace(refusal=why) if result.status == "failed" else result for result in results]


def accepted(result: CaseResult) -> CaseResult:
    """A case's result once its output has become its golden."""
    if result.status != "failed":
        return result
    runs = tuple(run.as_passed() if run.status == "failed" else run for run in result.runs)
    written = dict.fromkeys(one.expected_name for run in result.runs for one in run.differences)
    return result._replace(status="passed", runs=runs, updated=True, written=tuple(written))
