"""Makes one run, and gives its transcript ready to be judged. A warm run that is in doubt is made again cold."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.compare.normalise import normalised
from harness.compare.older_formats import in_formats_of
from harness.compare.verdict import Goldens, contents
from harness.drive.time_limit import OutOfTime, time_limit
from harness.model.case import Case, Implementation
from harness.model.policy import Policy
from harness.model.transcript import Problem, Transcript

SLOW_FILTER = "a filter's regex used up the timeout; simplify it, such as by removing nested repeats"
WARM_CHILDREN = "it leaves children running, so it was run again from a cold launch; remove warm: true"
WARM_DIFFERS = "it failed from a warm launch and passed from a cold one; remove warm: true if that goes on"


class FirstRun(NamedTuple):
    implementation: Implementation
    transcript: Transcript
    skipped: bool
    """The implementation is optional, and its executable is absent."""


def transcribe(
    case: Case, implementation: Implementation, policy: Policy, goldens: Goldens | None = None
) -> Transcript:
    """One run, normalised. It is written in the formats of `goldens`, or else in the current ones."""
    # Only workers pay for importing pexpect.
    from harness.drive.session.driver import drive

    current = drive(case, implementation, policy)
    written = in_formats_of(goldens or {}, case, current)
    case = case._replace(filters=implementation.filters + case.filters)
    transcript = _normalised_in_time(written, case)
    if case.differing and written is not current:
        return transcript._replace(comparable=tuple(contents(_normalised_in_time(current, case)).items()))
    return transcript


def _normalised_in_time(transcript: Transcript, case: Case) -> Transcript:
    if not any(step.name == "replace" for step in case.filters):
        return normalised(transcript, case)
    try:
        with time_limit(max(0.5, case.timeout - transcript.seconds)):
            return normalised(transcript, case)
    except OutOfTime:
        unfiltered = normalised(transcript, case._replace(filters=()))
        return unfiltered._replace(problems=(*unfiltered.problems, Problem("timeout", SLOW_FILTER)))


def transcribe_trusted(
    case: Case, implementation: Implementation, policy: Policy, goldens: Goldens, is_right: Callable[[Transcript], bool]
) -> tuple[Transcript, tuple[str, ...]]:
    """A run that is cold, or else warm and right. Also gives a note if only the warm launch was at fault."""
    transcript = transcribe(case, implementation, policy, goldens)
    if not transcript.warm:
        return transcript, ()
    if not is_right(transcript):
        note = WARM_DIFFERS
    elif transcript.left_children:
        # A warm program leads its session, so its exit may have cut off a child that was still printing.
        note = WARM_CHILDREN
    else:
        return transcript, ()
    transcript = transcribe(case, implementation, policy._replace(cold=True), goldens)
    return transcript, (note,) if is_right(transcript) else ()


def run_implementations(case: Case, policy: Policy) -> Iterator[FirstRun]:
    """Runs each implementation once, as it is drawn. It keeps no transcript, since one may be very large."""

    def run(implementation: Implementation) -> FirstRun:
        transcript = transcribe(case, implementation, policy)
        return FirstRun(implementation, transcript, transcript.absent and implementation.optional)

    return map(run, case.implementations)


def transcribe_any(case: Case, policy: Policy) -> Transcript:
    """A run of the first implementation that is there."""
    for run in run_implementations(case, policy):
        if not run.skipped:
            break
    return run.transcript
