"""Judges the implementations of one case against each other: who agrees with whom, and who rightly does not."""

from collections.abc import Callable, Mapping, Sequence

from harness.compare import verdict
from harness.compare.contrast import contrast
from harness.compare.secrets import hide
from harness.model.case import Case
from harness.model.results import SOLE_IMPLEMENTATION, CaseResult, Difference, RunResult
from harness.model.status import ending
from harness.model.transcript import Problem, Transcript

NOTHING_TO_COMPARE = "it has no golden, and only one implementation ran"
# After any other fault, the output is not what the port would have said.
_SORTABLE = {"mismatch", "no-transcript", "needs-input", "unread-input", "wrong-prompt", "exit"}


def conclude(
    case: Case, runs: Sequence[RunResult], transcripts: Mapping[str, Transcript], goldens: verdict.Goldens
) -> CaseResult:
    """`transcripts` holds those of the implementations that ran, and `goldens` the common ones."""
    groups = _groups(transcripts)
    common = [names for group in groups if (names := [name for name in group if name not in case.differing])]
    faulty = {run.implementation for run in runs if run.problems}

    def rank(group: list[str]) -> tuple[bool, int]:
        return faulty.isdisjoint(group), len(group)

    # With no golden, the others are held to the largest sound group. In a tie, that is itself held to the next.
    common.sort(key=rank, reverse=True)
    held_to = {name: common[0] for group in common for name in group}
    if not case.has_golden and common[1:] and rank(common[0]) == rank(common[1]) and faulty.isdisjoint(common[0]):
        held_to |= dict.fromkeys(common[0], common[1])
    numbers = {name: number for number, group in enumerate(groups) for name in group}
    reasons = {one.name: one.differs for one in case.implementations}
    runs = [run._replace(group=numbers.get(run.implementation), differs=reasons[run.implementation]) for run in runs]
    contents: Callable[[Transcript], verdict.Goldens]
    if len(common) == 1:
        agreed, contents = _comparable(transcripts[common[0][0]]), _comparable
    else:
        agreed, contents = goldens, verdict.contents
    own = {name: contents(transcripts[name]) for name in case.differing if name in transcripts}
    runs = [_still_differing(run, own.get(run.implementation), agreed) for run in runs]
    if not case.has_golden:
        runs = [_against_peers(case, run, transcripts, common, held_to) for run in runs]
        # A majority may be as wrong as the port that it outvotes.
        sound = [group for group in common if faulty.isdisjoint(group)]
        if sound[1:]:
            runs = [run._replace(disputed=any(run.implementation in group for group in sound)) for run in runs]
    # Where several ports all agree, it is the golden that is behind.
    if len(common) > 1 or sum(map(len, common)) == 1:
        runs = [
            _with_contrast(case, run, transcripts, goldens, held_to.get(run.implementation, common[0])[0])
            for run in runs
        ]
    result = verdict.outline(case, "failed" if any(run.status == "failed" for run in runs) else "passed", runs)
    if case.locked and any(one.kind == "golden" for run in runs for one in run.differences):
        result = result._replace(locked=True)
    if sum(map(len, common)) < 2:
        is_judged = case.has_golden or result.status == "failed" or case.has_checks
        return result if is_judged else result._replace(status="skipped", skip=NOTHING_TO_COMPARE)
    conflicts = _conflicts(case, runs, transcripts, common) if case.has_golden else []
    return result._replace(
        equal=len(common) == 1, conflict=next(iter(conflicts), None), more_conflicts=tuple(conflicts[1:])
    )


def _groups(transcripts: Mapping[str, Transcript]) -> list[list[str]]:
    groups: list[list[str]] = []
    for name, transcript in transcripts.items():
        if group := next((group for group in groups if verdict.agree(transcripts[group[0]], transcript)), None):
            group.append(name)
        else:
            groups.append([name])
    return groups


def _failed(run: RunResult, problem: Problem) -> RunResult:
    return run._replace(status="failed", reasons=(*run.reasons, problem.reason), problems=(*run.problems, problem))


def _comparable(transcript: Transcript) -> verdict.Goldens:
    """Its contents in the current formats, whatever those of its goldens are."""
    return dict(transcript.comparable) or verdict.contents(transcript)


def _still_differing(run: RunResult, own: verdict.Goldens | None, common: verdict.Goldens) -> RunResult:
    if not run.differs or own is None or run.problems:
        return run
    for output, content in own.items():
        if (theirs := common.get(output)) is None or content is None or not verdict.same(output, theirs, content):
            return run
    text = f"it now gives the common output; remove {run.implementation} from differs"
    return _failed(run._replace(reasons=(), differences=(), screen=None), Problem("no-longer-differs", text))


def _between(case: Case, transcripts: Mapping[str, Transcript], one: list[str], other: list[str]) -> Difference | None:
    names = ", ".join(one), ", ".join(other)
    return verdict.between("peer", names, transcripts[one[0]], transcripts[other[0]], case)


def _against_peers(
    case: Case,
    run: RunResult,
    transcripts: Mapping[str, Transcript],
    common: list[list[str]],
    held_to: Mapping[str, list[str]],
) -> RunResult:
    own = next((group for group in common if run.implementation in group), None)
    if own is None or (peers := held_to[run.implementation]) == own:
        return run
    transcript = transcripts[run.implementation]
    if found := _between(case, transcripts, peers, own):
        run = run._replace(status="failed", reasons=("mismatch", *run.reasons), differences=(found, *run.differences))
    elif run.status == "passed":
        theirs = transcripts[peers[0]].exit
        run = _failed(run, Problem("exit", f"{ending(transcript.exit)}, and {peers[0]} {ending(theirs)}"))
    return verdict.with_screen(run, case, transcript)


def _with_contrast(
    case: Case, run: RunResult, transcripts: Mapping[str, Transcript], goldens: verdict.Goldens, leader: str
) -> RunResult:
    """A port's failure, with how its output differs from the goldens or, if there are none, from the leader's."""
    is_port = run.implementation != SOLE_IMPLEMENTATION and not run.differs
    if not is_port or not run.differences or not set(run.reasons) <= _SORTABLE:
        return run
    transcript = transcripts[run.implementation]
    has_goldens = case.has_golden and goldens.get(None) is not None
    reference = goldens if has_goldens else verdict.contents(transcripts[leader])
    pairs = {
        output: (hide(expected, transcript.secrets), actual)
        for output, actual in verdict.contents(transcript).items()
        if (expected := reference.get(output)) is not None and not verdict.same(output, expected, actual)
    }
    found = contrast(pairs, case.mode == "screen")
    # No filter would cure a run that has another fault too.
    if found is None or (found.kind == "layout" and not run.acceptable):
        return run
    return run._replace(contrast=found._replace(against=None if has_goldens else leader))


def _conflicts(
    case: Case, runs: Sequence[RunResult], transcripts: Mapping[str, Transcript], common: list[list[str]]
) -> list[Difference]:
    """How the groups differ, where their differences from the golden do not say it all."""
    differences = {run.implementation: run.differences for run in runs}
    if not all(differences[group[0]] for group in common):
        return []
    has_none = any(one.kind == "missing" for group in common for one in differences[group[0]])
    others = common[1:] if has_none else common[1:2]
    return [found for group in others if (found := _between(case, transcripts, common[0], group))]
