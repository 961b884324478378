"""The one path of a case through the stages: drive, normalise, judge. It runs in a worker."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.compare import verdict
from harness.compare.normalise import normalised
from harness.drive.alarm import OutOfTime, time_limit
from harness.goldens import store
from harness.model.case import Case, Implementation
from harness.model.results import CaseResult, RunResult
from harness.model.transcript import Problem, Transcript

SLOW_FILTER = "a filter's regex used up the timeout; simplify it, such as by removing nested repeats"
WARM_CHILDREN = "it leaves children running, so it was run again from a cold launch; remove warm: true"
WARM_DIFFERS = "it failed from a warm launch and passed from a cold one; remove warm: true if that goes on"


class Played(NamedTuple):
    case: Case
    result: CaseResult
    transcripts: dict[str, Transcript]
    """Those of the implementations that ran."""
    goldens: verdict.Goldens

    @property
    def transcript(self) -> Transcript:
        """That of the first implementation that ran."""
        return next(iter(self.transcripts.values()))


def allowance(cases: Iterable[Case], times: int = 1) -> float:
    """Seconds that playing the cases cannot rightly exceed, with the silences of the fallback and a cold retry."""
    each = ((1 + c.warm) * len(c.implementations) * (2 * c.timeout + c.settle * (len(c.steps) + 16)) for c in cases)
    return 8 + times * sum(each)


def transcribe(root: str, case: Case, implementation: Implementation) -> Transcript:
    # Only workers pay for importing pexpect.
    from harness.drive.run import drive

    transcript = drive(case, implementation, root)
    if not any(step.name == "replace" for step in case.filters):
        return normalised(transcript, case)
    try:
        with time_limit(max(0.5, case.timeout - transcript.seconds)):
            return normalised(transcript, case)
    except OutOfTime:
        unfiltered = normalised(transcript, case._replace(filters=()))
        return unfiltered._replace(problems=(*unfiltered.problems, Problem("timeout", SLOW_FILTER)))


def play(root: str, case: Case, repeat: int = 1, goldens: verdict.Goldens | None = None) -> Played:
    """Run every implementation, against the stored goldens unless others are given."""
    goldens = store.read_all(case) if goldens is None else goldens
    runs: list[RunResult] = []
    transcripts: dict[str, Transcript] = {}
    for implementation in case.implementations:
        run, transcript = _run(root, case, implementation, repeat, goldens)
        # A warm program leads its session, so its exit may have cut off a child that was still printing.
        if transcript.warm and (run.status == "failed" or transcript.left_children):
            why = WARM_DIFFERS if run.status == "failed" else WARM_CHILDREN
            run, transcript = _run(root, case._replace(warm=False), implementation, repeat, goldens)
            run = run._replace(notes=(*run.notes, why)) if run.status == "passed" else run
        if not transcript.has("launch"):
            # A screen that matches is held once, however large it is.
            screen = goldens[None] if run.status == "passed" else None
            transcripts[implementation.name] = transcript if screen is None else transcript._replace(screen=screen)
        skipped = transcript.absent and implementation.optional
        runs.append(run._replace(status="skipped") if skipped else run)
        del transcript
    if all(run.status == "skipped" for run in runs):
        runs = [
            run._replace(status="failed", notes=("every implementation is absent, and one must run",)) for run in runs
        ]
    runs = [run._replace(reasons=()) if run.status == "skipped" else run for run in runs]
    return Played(case, verdict.conclude(case, runs, transcripts), transcripts, goldens)


def _run(
    root: str, case: Case, implementation: Implementation, repeat: int, goldens: verdict.Goldens
) -> tuple[RunResult, Transcript]:
    first = transcribe(root, case, implementation)
    run = verdict.judge(case, implementation.name, first, goldens)
    return steadiness(root, case, implementation, run, first, repeat, goldens), first


def steadiness(
    root: str,
    case: Case,
    implementation: Implementation,
    run: RunResult,
    first: Transcript,
    repeat: int,
    goldens: verdict.Goldens,
) -> RunResult:
    """Run again until `repeat` runs are done. Gives `run` if all agree with the first, or else how one differs."""
    for number in range(2, repeat + 1):
        again = transcribe(root, case, implementation)
        if not verdict.agree(first, again):
            return verdict.unstable(case, run, first, again, number, goldens)
    return run


def result_of(root: str, case: Case, repeat: int = 1) -> list[CaseResult]:
    return [verdict.outline(case, "skipped") if case.skip else play(root, case, repeat).result]


def aborted(case: Case, why: str) -> CaseResult:
    if case.skip:
        return verdict.outline(case, "skipped")
    problems = (Problem("aborted", why),)
    runs = [RunResult(one.name, "failed", ("aborted",), problems=problems) for one in case.implementations]
    return verdict.outline(case, "failed", runs)
