"""Finds out whether a run's output would be the same another time and elsewhere."""

import sys
import time
from collections.abc import Sequence
from typing import NamedTuple, get_args

from harness.compare import verdict
from harness.model.case import Case, Implementation
from harness.model.results import CaseResult
from harness.model.transcript import Problem, Transcript
from harness.model.worlds import Fact, OtherWorld
from harness.workflows.play import Played, next_second, play_again
from harness.workflows.transcribing import transcribe
from harness.workflows.updating import this_machine, worlds
from harness.workflows.updating.worlds import WORLDS, Dependence, Lasting, Unknown

REAL_REPEATS = 10
"""So many more real runs decide, where runs under the tracer differ for no reason that it can show."""
MOST_RUNS = 200
"""No check of one implementation makes more, with all the settings that it tries."""

_FACTS: dict[Fact, str] = {
    "clock": "the date or the time",
    "entropy": "the system's random numbers",
    "pid": "its process id",
    "host": "the host's name",
    "user": "the user's name",
    "cores": "the number of cores",
}


class Unsteady(NamedTuple):
    result: CaseResult
    """The case's result, with the runs that differ."""
    why: str


_can_trace = sys.platform == "linux"


def has_tracer() -> bool:
    """As far as this process knows. Whether the system forbids tracing shows only in a first trial."""
    return _can_trace


def unsteadiness(played: Played, which: str = "", among: Sequence[OtherWorld] = WORLDS) -> Unsteady | None:
    """How the output varies, if it does. `which` names the case in the message."""
    if found := _repeated(played, 2, which):
        return found
    case = played.case
    if "pid" in case.pin or not (case.has_golden or len(played.transcripts) > 1):
        return None
    doubts: list[Unknown] = []
    for implementation in case.implementations:
        if implementation.name in played.transcripts:
            outcome = _in_other_worlds(played, implementation, among) if has_tracer() else Unknown()
            if isinstance(outcome, Dependence):
                return _dependent(played, implementation, outcome, which)
            if isinstance(outcome, Unknown):
                doubts.append(outcome)
    if not doubts:
        return None
    return _without_worlds(played, any(doubt.varies for doubt in doubts), which, reads_text=among is WORLDS)


def _repeated(played: Played, number: int, which: str) -> Unsteady | None:
    result = play_again(played, number)
    if result == played.result:
        return None
    if "setup" in result.reasons:
        return Unsteady(result, f"the setup{which} has to be mended first")
    return Unsteady(result, f"a {'second' if number == 2 else 'later'} run{which} did not give the same result")


def hurried(case: Case, played: Played) -> Case:
    """The case with a shorter timeout, since the tracer may stall a program that runs well without it."""
    seconds = max(run.seconds for run in played.transcripts.values())
    return case._replace(timeout=min(case.timeout, 5 + 10 * seconds + len(case.steps) / 2))


def _in_other_worlds(
    played: Played, implementation: Implementation, among: Sequence[OtherWorld]
) -> Dependence | Lasting | Unknown:
    case, real = played.case, played.transcripts[implementation.name]
    trial, policy = hurried(case, played), played.policy._replace(cold=True, confirming=False)

    def play_in(world: OtherWorld) -> Transcript:
        global _can_trace
        run = transcribe(trial._replace(world=world), implementation, policy, played.goldens[implementation.name])
        _can_trace = not run.cannot_trace
        # The tracer does not count the entropy that only the language pin keeps from a program.
        return run if case.pin else run._replace(asked=run.asked | {"entropy"})

    return worlds.examine(real, play_in, frozenset(["pid"] if "system" in case.pin else get_args(Fact)), among)


def _dependent(played: Played, implementation: Implementation, found: Dependence, which: str) -> Unsteady:
    cause = " and ".join(_FACTS[fact] for fact in found.facts) or "the day, the machine or chance"
    shown = verdict.between("repeat", ("one trial", "another"), found.one, found.other, played.case)
    problem = Problem("unstable", f"trials that differed in {cause} did not give the same result")
    runs = list(played.result.runs)
    index = played.case.implementations.index(implementation)
    runs[index] = runs[index]._replace(
        status="failed",
        reasons=(*runs[index].reasons, "unstable"),
        problems=(*runs[index].problems, problem),
        differences=(shown, *runs[index].differences) if shown else runs[index].differences,
    )
    return Unsteady(played.result._replace(status="failed", runs=tuple(runs)), f"the output{which} depends on {cause}")


def _without_worlds(played: Played, varies: bool, which: str, reads_text: bool) -> Unsteady | None:
    """Goes by real runs in another second, and by the text."""
    is_pinned = "system" in played.case.pin
    repeats = REAL_REPEATS if varies else 0
    if not is_pinned:
        time.sleep(max(0, next_second([played]) - time.time()))
        repeats = max(repeats, 1)
    deadline = time.monotonic() + worlds.PATIENCE
    for number in range(3, 3 + repeats):
        if time.monotonic() < deadline and (found := _repeated(played, number, which)):
            return found
    if reads_text and not is_pinned and (local := next(this_machine.names_and_dates(played), None)):
        return Unsteady(played.result, f"the output{which} holds {local}")
    return None
