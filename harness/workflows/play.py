"""The one path of a case through the stages: drive, normalise, judge. It runs in a worker."""

import contextlib
import math
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from harness.compare import ports, verdict
from harness.compare.normalise import normalised
from harness.drive.time_limit import OutOfTime, time_limit
from harness.goldens import store
from harness.model.case import BUILD_PATIENCE, Build, Case, Implementation, relative_path
from harness.model.command import LaunchError
from harness.model.policy import Policy
from harness.model.results import CaseResult, RunResult
from harness.model.screens import is_format_1
from harness.model.steps import Pause
from harness.model.transcript import Problem, Transcript
from harness.workers.pool import Later, Task

SLOW_FILTER = "a filter's regex used up the timeout; simplify it, such as by removing nested repeats"
WARM_CHILDREN = "it leaves children running, so it was run again from a cold launch; remove warm: true"
WARM_DIFFERS = "it failed from a warm launch and passed from a cold one; remove warm: true if that goes on"


class Played(NamedTuple):
    case: Case
    result: CaseResult
    transcripts: dict[str, Transcript]
    """Those of the implementations that ran."""
    goldens: dict[str, verdict.Goldens]
    """What each implementation was held to."""
    policy: Policy

    @property
    def transcript(self) -> Transcript:
        """That of the first implementation that ran."""
        return next(iter(self.transcripts.values()))


class FirstRun(NamedTuple):
    implementation: Implementation
    transcript: Transcript
    skipped: bool
    """The implementation is optional, and its executable is absent."""


def allowance(cases: Iterable[Case], times: int = 1) -> float:
    """Seconds that playing the cases cannot rightly exceed, with the silences of the fallback and a cold retry."""

    def one_run(case: Case) -> float:
        pauses = sum(float(step.value) for step in case.steps if isinstance(step, Pause))
        chores = max((len(one.setup) + 2 * BUILD_PATIENCE * bool(one.build) for one in case.implementations), default=0)
        return (2 + chores) * case.timeout + pauses + case.settle * (3 * sum(step.times for step in case.steps) + 16)

    return 8 + times * sum((1 + case.warm) * len(case.implementations) * one_run(case) for case in cases)


def transcribe(case: Case, implementation: Implementation, policy: Policy) -> Transcript:
    # Only workers pay for importing pexpect.
    from harness.drive.session.driver import drive

    transcript = drive(case, implementation, policy)
    case = case._replace(filters=implementation.filters + case.filters) if implementation.filters else case
    if not any(step.name == "replace" for step in case.filters):
        return normalised(transcript, case)
    try:
        with time_limit(max(0.5, case.timeout - transcript.seconds)):
            return normalised(transcript, case)
    except OutOfTime:
        unfiltered = normalised(transcript, case._replace(filters=()))
        return unfiltered._replace(problems=(*unfiltered.problems, Problem("timeout", SLOW_FILTER)))


def run_implementations(case: Case, policy: Policy) -> Iterator[FirstRun]:
    """Runs each implementation once, as it is drawn. It keeps no transcript, since one may be very large."""

    def run(implementation: Implementation) -> FirstRun:
        transcript = transcribe(case, implementation, policy)
        return FirstRun(implementation, transcript, transcript.absent and implementation.optional)

    return map(run, case.implementations)


def no_goldens(case: Case) -> verdict.Goldens:
    return dict.fromkeys(case.goldens)


def play(
    case: Case, policy: Policy, repeat: int = 1, read: Callable[[Case], verdict.Goldens] = store.read_all
) -> Played:
    """Run every implementation against the goldens that `read` gives."""
    return (_play_measured if policy.coverage else _play)(case, policy, repeat, read)


def _play_measured(case: Case, policy: Policy, repeat: int, read: Callable[[Case], verdict.Goldens]) -> Played:
    """A program can tell that it is measured, so a failure, a repeat or a new golden comes from a run that is not."""
    # Late: a run that is not measured does without it.
    from harness.workflows.coverage import ledger

    played = measured = _play(case, policy, 1, read)
    failed = measured.result.status == "failed"
    if failed or repeat > 1:
        played = _play(case, policy._replace(coverage=False), repeat, read)
    ledger.enter(case, measured.transcripts, disturbed=failed and played.result.status != "failed")
    return played._replace(policy=played.policy._replace(coverage=False))


def _play(case: Case, policy: Policy, repeat: int, read: Callable[[Case], verdict.Goldens]) -> Played:
    common = read(case)
    goldens = {one.name: read(case.as_held(one.name)) if one.differs else common for one in case.implementations}
    if case.mode == "screen" and is_format_1(common.get(None)):
        policy = policy._replace(old_screens=True)
    runs: list[RunResult] = []
    transcripts: dict[str, Transcript] = {}
    for implementation, transcript, skipped in run_implementations(case, policy):
        held, own = case.as_held(implementation.name), goldens[implementation.name]
        run = _judged(held, implementation, policy, transcript, repeat, own)
        # A warm program leads its session, so its exit may have cut off a child that was still printing.
        if transcript.warm and (run.status == "failed" or transcript.left_children):
            why = WARM_DIFFERS if run.status == "failed" else WARM_CHILDREN
            cold = policy._replace(cold=True)
            transcript = transcribe(case, implementation, cold)
            run = _judged(held, implementation, cold, transcript, repeat, own)
            run = run._replace(notes=(*run.notes, why)) if run.status == "passed" else run
        if not transcript.never_ran:
            # A screen that matches is held once, however large it is.
            screen = own.get(None) if run.status == "passed" else None
            transcripts[implementation.name] = transcript if screen is None else transcript._replace(screen=screen)
        if "no-transcript" in run.reasons:
            run = run._replace(notes=(*run.notes, *_left_over(case)))
        runs.append(run._replace(status="skipped") if skipped else run)
        del transcript
    if all(run.status == "skipped" for run in runs):
        runs = [
            run._replace(status="failed", notes=("every implementation is absent, and one must run",)) for run in runs
        ]
    runs = [run._replace(reasons=()) if run.status == "skipped" else run for run in runs]
    result = ports.conclude(case, runs, transcripts, common)
    if shown := min(transcripts, key=case.differing.__contains__, default=None):
        result = verdict.with_session(result, case, transcripts[shown])
    return Played(case, result, transcripts, goldens, policy)


def _left_over(case: Case) -> list[str]:
    advice = "is left over from other seeds or languages; rename it for those that it was made with"
    advice += "" if case.locked else ", or delete it"
    return [f"{relative_path(path)} {advice}" for path in case.former_goldens if os.path.isfile(path)]


def build(one: Build, case_timeout: float) -> None:
    """Each case that needs a build finds out for itself how it went."""
    # Only workers pay for importing the driver.
    from harness.drive.launch.builds import ensure_built

    with contextlib.suppress(LaunchError):
        ensure_built(one, case_timeout)


def build_tasks(cases: Iterable[Case]) -> list[Task[None]]:
    """So that different builds run side by side. Without them, each is made when a run first needs it."""
    timeouts: dict[Build, float] = {}
    for case in cases:
        for one in filter(None, (implementation.build for implementation in case.implementations if not case.skip)):
            timeouts[one] = max(timeouts.get(one, 0), case.timeout)
    return [Task(build, (one, timeout), 8 + 2 * BUILD_PATIENCE * timeout) for one, timeout in timeouts.items()]


def _judged(
    case: Case, implementation: Implementation, policy: Policy, first: Transcript, repeat: int, goldens: verdict.Goldens
) -> RunResult:
    """The verdict on a first run, and on the repeats that must agree with it."""
    run = verdict.judge(case, implementation.name, first, goldens, policy)
    for number in range(2, repeat + 1):
        again = transcribe(case, implementation, policy)
        if not verdict.agree(first, again):
            return verdict.unstable(case, run, first, again, number, goldens, policy)
    return run


def second_after(moment: float) -> float:
    """When every clock shows a later second than at that moment. `time()` in C lags by a tick of the kernel."""
    return math.floor(moment) + 1.02


def next_second(played: Iterable[Played]) -> float:
    """When a run no longer gets the same seed as these did from `srand(time(0))`."""
    return second_after(max((run.ended for one in played for run in one.transcripts.values()), default=0))


def play_again(played: Played, number: int) -> CaseResult:
    """One more run of each implementation, which must agree with its first."""
    case, result, transcripts, goldens, policy = played
    runs = list(result.runs)
    for index, implementation in enumerate(case.implementations):
        first = transcripts.get(implementation.name)
        if first is None or "unstable" in runs[index].reasons:
            continue
        again = transcribe(case, implementation, policy._replace(cold=not first.warm))
        cold = policy._replace(cold=True)
        if again.warm and not verdict.agree(first, again):
            again = transcribe(case, implementation, cold)
            runs[index] = runs[index]._replace(notes=(*runs[index].notes, WARM_DIFFERS))
        if not verdict.agree(first, again):
            follows_clock = again.seconds < 0.5 and verdict.agree(again, transcribe(case, implementation, cold))
            runs[index] = verdict.unstable(
                case.as_held(implementation.name),
                runs[index],
                first,
                again,
                number,
                goldens[implementation.name],
                policy,
                follows_clock,
            )._replace(differs=implementation.differs)
    failed = any(run.status == "failed" for run in runs)
    return result._replace(status="failed" if failed else result.status, runs=tuple(runs))


def result_of(case: Case, policy: Policy, repeat: int = 1) -> list[CaseResult] | Later[list[CaseResult]]:
    """The last of several runs begins in another second than the others."""
    if case.skip:
        return [verdict.outline(case, "skipped")]
    played = play(case, policy, max(1, repeat - 1))
    if repeat == 1:
        return [played.result]
    return Later(next_second([played]), Task(_last_result, (played, repeat), allowance([case], 2)))


def _last_result(played: Played, number: int) -> list[CaseResult]:
    return [play_again(played, number)]


def transcribe_any(case: Case, policy: Policy) -> Transcript:
    """A run of the first implementation that is there."""
    for run in run_implementations(case, policy):
        if not run.skipped:
            break
    return run.transcript


def aborted(case: Case, why: str) -> CaseResult:
    if case.skip:
        return verdict.outline(case, "skipped")
    problems = (Problem("aborted", why),)
    runs = [RunResult(one.name, "failed", ("aborted",), problems=problems) for one in case.implementations]
    return verdict.outline(case, "failed", runs)
