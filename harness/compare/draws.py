"""Says where a failed port had first drawn from the common stream more or less often than another."""

from collections.abc import Mapping, Sequence

from harness.model.common_random import MOST_COUNTED
from harness.model.results import RunResult
from harness.model.transcript import Transcript


def noted(runs: Sequence[RunResult], transcripts: Mapping[str, Transcript]) -> list[RunResult]:
    """The runs, with a note on each that failed and drew otherwise than the first that passed, or else the first."""
    counts = {name: dict(transcript.draws) for name, transcript in transcripts.items() if transcript.draws}
    counted = [run for run in runs if run.implementation in counts and not run.differs]
    if not counted:
        return list(runs)
    reference = next((run for run in counted if run.status == "passed"), counted[0]).implementation

    def with_note(run: RunResult) -> RunResult:
        if run.status == "failed" and run in counted and (note := _note(run.implementation, reference, counts)):
            return run.noted(note)
        return run

    return list(map(with_note, runs))


def _note(name: str, reference: str, counts: Mapping[str, Mapping[int, int]]) -> str | None:
    for steps_taken, own in counts[name].items():
        theirs = counts[reference].get(steps_taken, own)
        if own != theirs:
            when = f"after step {steps_taken}" if steps_taken else "before the first step"
            return (
                f"the number of random draws first differs {when}: "
                f"{name} had drawn {_times(own)}, and {reference} {_times(theirs)}"
            )
    return None


def _times(count: int) -> str:
    if count >= MOST_COUNTED:
        return f"at least {MOST_COUNTED:,} times"
    return "once" if count == 1 else f"{count:,} times"
