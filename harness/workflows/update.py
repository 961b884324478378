"""The rules for writing a golden, which `run --update`, `review`, `record` and pytest share."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.compare import verdict
from harness.drive.waiting import LONG
from harness.goldens import store
from harness.load.suite import collisions, users_of
from harness.model.case import Case, shown
from harness.model.errors import HarnessError, InvalidFiles
from harness.model.results import CaseResult, RunResult
from harness.workflows.play import Played, allowance, play, steadiness
from harness.workflows.pool import Task

Change = tuple[str, str | None, str]
"""A golden's real path, with the digests of its old and its new content."""


class Group(NamedTuple):
    """The cases that share a golden. One task takes them all, so they never race."""

    cases: tuple[Case, ...]
    others: tuple[Case, ...] = ()
    """Those that were not selected. They must agree, and are not reported."""

    def seconds(self, repeat: int = 1) -> float:
        cases = *self.cases, *self.others
        return allowance(cases, repeat + 1) + LONG * sum(len(case.implementations) for case in cases)


class Proposal(NamedTuple):
    results: list[CaseResult]
    files: dict[str, bytes]
    """What may be written. Empty if nothing has changed, or the change is refused."""


def groups(cases: Sequence[Case]) -> list[Group]:
    """The cases by golden, each group with the rest of the suite's cases that use it."""
    selected: dict[str, list[Case]] = {}
    for case in cases:
        selected.setdefault(os.path.realpath(case.golden), []).append(case)
    known = {(os.path.realpath(case.sources[0]), case.id.removeprefix(case.place.file)) for case in cases}
    rest = [
        case
        for case in users_of(selected, {case.sources[0] for case in cases})
        if (os.path.realpath(case.sources[0]), case.id.removeprefix(case.place.file)) not in known
    ]
    if rest and (faults := collisions([*cases, *rest])):
        raise InvalidFiles(faults)
    others: dict[str, list[Case]] = {}
    for case in rest:
        others.setdefault(os.path.realpath(case.golden), []).append(case)
    return [
        Group(
            tuple(members),
            tuple(other._replace(sync=members[0].sync) for other in others.get(golden, ()) if not other.skip),
        )
        for golden, members in selected.items()
    ]


def task(group: Group, repeat: int = 1, approved: Collection[Change] | None = None) -> Task[list[CaseResult]]:
    return Task(update, (group, repeat, approved), group.seconds(repeat))


def update(root: str, group: Group, repeat: int, approved: Collection[Change] | None) -> list[CaseResult]:
    """Write the group's goldens if the rules allow it. With `approved`, only those very changes may be written."""
    results, files = propose(root, group, repeat)
    if not files:
        return results
    if approved is not None and any(change not in approved for change in _changes(files)):
        return _refused(results, "the output is no longer the one that was reviewed; run it again")
    try:
        store.write(files)
    except HarnessError as error:
        return _refused(results, str(error))
    return [accepted(result) for result in results]


def _changes(files: dict[str, bytes]) -> list[Change]:
    from harness.compare.diff import digest

    olds = {path: store.read(path) for path in files}
    return [(os.path.realpath(p), None if old is None else digest(old), digest(files[p])) for p, old in olds.items()]


def propose(root: str, group: Group, repeat: int = 1) -> Proposal:
    """Play the group from cold launches, and say what its goldens should become."""
    played = [play(root, case._replace(warm=False), repeat) for case in group.cases if not case.skip]
    refusal, files = None, {}
    if any(one.result.status == "failed" for one in played):
        refusal = _unsound(played, len(played))
        if refusal is None:
            played += [play(root, case._replace(warm=False)) for case in group.others]
            refusal = (
                _unsound(played, len(played) - len(group.others)) or _disagreement(played) or _unsteady(root, played)
            )
        files = {} if refusal else _differing(played)
    by_id = {one.case.id: one.result for one in played}
    results = [by_id.get(case.id) or verdict.outline(case, "skipped") for case in group.cases]
    return Proposal(_refused(results, refusal) if refusal else results, files)


def _unsound(played: list[Played], selected: int) -> str | None:
    for number, (case, result, *_) in enumerate(played):
        who = "" if len(played) == 1 else f" in {case.id}" + ", which shares the golden" * (number >= selected)
        faults = [reason for run in result.runs if not run.acceptable for reason in run.reasons]
        if faults := [reason for reason in dict.fromkeys(faults) if reason not in ("mismatch", "no-transcript")]:
            return f"a run with a fault of its own ({', '.join(faults)}){who} cannot become the golden"
        if result.equal is False:
            return f"the implementations disagree{who}"
    return None


def _disagreement(played: list[Played]) -> str | None:
    """Cases that share a golden must print alike, though they may end differently and save different files."""
    for number, one in enumerate(played):
        # Only a saved file that the first case lacks can need a comparison with another case.
        for earlier in played[: number if one.case.outputs else min(number, 1)]:
            names = earlier.case.id, one.case.id
            if conflict := verdict.between("peer", names, earlier.transcript, one.transcript, one.case):
                shown_in = next(index for index, side in enumerate(played) if side.result.status == "failed")
                side = played[shown_in]
                played[shown_in] = side._replace(result=side.result._replace(conflict=conflict))
                return f"{earlier.case.id} and {one.case.id} share {shown(one.case.golden)}, and they disagree"
    return None


def _unsteady(root: str, played: list[Played]) -> str | None:
    for number, (case, result, transcripts, goldens) in enumerate(played):
        runs, doubting = list(result.runs), case._replace(doubting=True)
        for index, implementation in enumerate(case.implementations):
            if first := transcripts.get(implementation.name):
                runs[index] = steadiness(root, doubting, implementation, runs[index], first, 2, goldens)
        if tuple(runs) != result.runs:
            played[number] = played[number]._replace(result=result._replace(status="failed", runs=tuple(runs)))
            return f"a second run{'' if len(played) == 1 else ' of ' + case.id} did not give the same result"
    return None


def _differing(played: list[Played]) -> dict[str, bytes]:
    files = {}
    for one in played:
        for output, content in verdict.contents(one.transcript).items():
            old = one.goldens[output]
            if old is None or not verdict.same(output, old, content):
                files[one.case.goldens[output]] = content
    return files


def _refused(results: list[CaseResult], why: str) -> list[CaseResult]:
    return [result._replace(refusal=why) if result.status == "failed" else result for result in results]


def accepted(result: CaseResult) -> CaseResult:
    """A case's result once its output has become its golden."""
    if result.status != "failed":
        return result

    def passed(run: RunResult) -> RunResult:
        return RunResult(
            run.implementation, "passed", seconds=run.seconds, exit=run.exit, sync=run.sync, notes=run.notes
        )

    runs = tuple(passed(run) if run.status == "failed" else run for run in result.runs)
    return result._replace(status="passed", runs=runs, updated=True)
