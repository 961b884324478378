"""Plays a case with the language pins, on a system that cannot apply its `pin: system`."""

from harness.compare import verdict
from harness.model import common_random
from harness.model.case import Case, Implementation
from harness.model.policy import Policy
from harness.model.results import RunResult
from harness.model.transcript import Transcript
from harness.workflows.transcribing import transcribe


def instead(
    case: Case,
    implementation: Implementation,
    policy: Policy,
    goldens: verdict.Goldens,
    refused: Transcript,
) -> tuple[RunResult, Transcript]:
    """The verdict and the run that stand for one that could not be traced.

    Unless the language pins pass, that is still the run that never started, so no golden can come of it.
    """
    failure = verdict.judge(case, implementation.name, refused, goldens, policy)
    if None in goldens.values():
        return failure, refused
    for plain in ("random", "clock"), ("random",):
        pins = common_random.kept_beside(plain, case.pin)
        stand_in = case._replace(pin=pins, now=case.system_start, warm=False)
        transcript = transcribe(stand_in, implementation, policy, goldens)
        # The case did not ask for `clock`, so it is no news if this missed the program.
        run = verdict.judge(stand_in, implementation.name, transcript._replace(clock_note=None), goldens, policy)
        played_with = f"played with pin: [{', '.join(pins)}] instead"
        if run.status == "passed":
            return run._replace(notes=(f"{refused.problems[0].text}; {played_with}", *run.notes)), transcript
        if transcript.absent:
            return run, transcript
        # Under `clock` a sleep takes no time, so a program that ticks may never rest, or may not wait for its input.
        if not run.problems:
            break
    outcome = run.problems[0].text if run.problems else "its output differs from the golden"
    note = f"{played_with}, it does not pass: {outcome}"
    return run._replace(reasons=failure.reasons, problems=failure.problems, notes=(note,), server_lines=()), refused
