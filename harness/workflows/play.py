"""The one path of a case through the stages: read, drive, judge, conclude. It runs in a worker."""

import contextlib
import functools
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from harness.compare import draws, ports, verdict
from harness.goldens import store
from harness.model.case import BUILD_PATIENCE, Build, Case, Implementation, relative_path
from harness.model.command import LaunchError
from harness.model.policy import Policy
from harness.model.results import CaseResult, RunResult
from harness.model.steps import Pause
from harness.model.transcript import Problem, Transcript
from harness.workers.pool import Task
from harness.workflows import language_pins, pin_advice
from harness.workflows.coverage import ledger
from harness.workflows.transcribing import transcribe_trusted

ALL_ABSENT = "every implementation is absent, and one must run"

Agreement = Callable[[Transcript, Transcript], bool]


class Content(NamedTuple):
    """What one implementation gave for one of its goldens."""

    implementation: str
    output: str | None
    """None for the screen."""
    path: str
    old: bytes | None
    new: bytes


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

    def contents(self) -> Iterator[Content]:
        if not self.case.has_golden:
            return
        for name, transcript in self.transcripts.items():
            paths = self.case.with_goldens_of(name).goldens
            for output, new in verdict.contents(transcript).items():
                yield Content(name, output, paths[output], self.goldens[name][output], new)


def changed_goldens(played: Iterable[Played]) -> dict[str, bytes]:
    """The new content of each golden that is missing or differs, by its path."""
    files: dict[str, bytes] = {}
    for one in played:
        for _, output, path, old, new in one.contents():
            if old is None or not verdict.same(output, old, new):
                files.setdefault(path, new)
    return files


def longest_seconds(cases: Iterable[Case], times: int = 1) -> float:
    """Seconds that playing the cases cannot rightly exceed, with the silences of the fallback and a cold retry."""

    def one_run(case: Case) -> float:
        pauses = sum(float(step.value) for step in case.steps if isinstance(step, Pause))
        builds = any(one.build for one in case.implementations)
        setups = max((len(one.setup) + (3 if one.server else 0) for one in case.implementations), default=0)
        timeouts = 3 + setups + (2 * BUILD_PATIENCE if builds else 0)
        silences = 3 * sum(step.times for step in case.steps) + 16
        return timeouts * case.timeout + pauses + silences * case.settle

    def runs(case: Case) -> int:
        return len(case.implementations) * (2 if case.warm else 1)

    return 8 + times * sum(runs(case) * one_run(case) for case in cases)


def no_goldens(case: Case) -> verdict.Goldens:
    return dict.fromkeys(case.goldens)


def play(
    case: Case, policy: Policy, repeat: int = 1, read: Callable[[Case], verdict.Goldens] = store.read_all
) -> Played:
    """Run every implementation against the goldens that `read` gives."""
    return (_play_measured if policy.coverage else _play)(case, policy, repeat, read)


def _play_measured(case: Case, policy: Policy, repeat: int, read: Callable[[Case], verdict.Goldens]) -> Played:
    """A program can tell that it is measured, so a failure, a repeat or a new golden comes from a run that is not."""
    played = measured = _play(case, policy, 1, read)
    failed = measured.result.status == "failed"
    if failed or repeat > 1:
        played = _play(case, policy._replace(coverage=False), repeat, read)
    ledger.enter(case, measured.transcripts, disturbed=failed and played.result.status != "failed")
    return played._replace(policy=played.policy._replace(coverage=False))


def _play(case: Case, policy: Policy, repeat: int, read: Callable[[Case], verdict.Goldens]) -> Played:
    common = read(case)
    goldens = {
        one.name: read(case.with_goldens_of(one.name)) if one.differs else common for one in case.implementations
    }
    runs: list[RunResult] = []
    transcripts: dict[str, Transcript] = {}
    absent: set[str] = set()
    firsts = [_judged(case.with_goldens_of(one.name), one, policy, goldens[one.name]) for one in case.implementations]
    agree = _agreement(case, [transcript for _, transcript in firsts])
    for implementation, (run, transcript) in zip(case.implementations, firsts, strict=True):
        name = implementation.name
        own_case = case.with_goldens_of(name)
        for number in range(2, repeat + 1):
            again, notes = _repeated(own_case, implementation, policy, goldens[name], transcript, agree)
            if not agree(transcript, again):
                run = verdict.unstable(own_case, run, transcript, again, number, goldens[name], policy)
                break
            run = run.noted(*notes)
        if case.locked and "no-transcript" in run.reasons:
            run = run.noted(*_left_over(case))
        runs.append(run)
        if not transcript.never_ran:
            transcripts[name] = transcript
        elif transcript.absent and implementation.optional:
            absent.add(name)
    result = ports.conclude(case, _skipping(absent, runs), transcripts, common)
    result = result._replace(runs=tuple(draws.noted(result.runs, transcripts)))
    if transcripts:
        result = verdict.with_session(result, case, transcripts)
    return Played(case, result, transcripts, goldens, policy)


def _judged(
    case: Case, implementation: Implementation, policy: Policy, goldens: verdict.Goldens
) -> tuple[RunResult, Transcript]:
    """The verdict on an implementation's first run, and that run."""

    def judge(transcript: Transcript) -> RunResult:
        return verdict.judge(case, implementation.name, transcript, goldens, policy)

    first, notes = transcribe_trusted(case, implementation, policy, goldens, lambda one: judge(one).status == "passed")
    if first.cannot_trace:
        return language_pins.instead(case, implementation, policy, goldens, first)
    run = judge(first).noted(*notes)
    if first.has("timeout"):
        run = run.noted(*pin_advice.hints(case, implementation, policy, first))
    if run.status == "passed" and (golden := goldens.get(None)):
        # A screen that matches is held once, however large it is.
        first = first._replace(screen=golden)
    return run, first


def _agreement(case: Case, firsts: Iterable[Transcript]) -> Agreement:
    """What a repeat is held to. Output that neither a golden nor another implementation judges may vary."""
    ran = [one for one in firsts if not one.never_ran]
    return verdict.agree if case.has_golden or len(ran) > 1 else verdict.end_alike


def _repeated(
    case: Case,
    implementation: Implementation,
    policy: Policy,
    goldens: verdict.Goldens,
    first: Transcript,
    agree: Agreement,
) -> tuple[Transcript, tuple[str, ...]]:
    """One more run, which is warm only if the first was."""
    policy = policy._replace(cold=not first.warm)
    again, notes = transcribe_trusted(case, implementation, policy, goldens, functools.partial(agree, first))
    if again.cannot_trace:
        _, again = language_pins.instead(case, implementation, policy, goldens, again)
    return again, notes


def _skipping(absent: set[str], runs: list[RunResult]) -> list[RunResult]:
    """The runs, with those of absent optional implementations skipped, unless that would leave none."""
    if len(absent) == len(runs):
        return [run._replace(notes=(ALL_ABSENT,)) for run in runs]
    return [run._replace(status="skipped", reasons=()) if run.implementation in absent else run for run in runs]


def _left_over(case: Case) -> list[str]:
    """Notes on the former goldens of a locked case, which never count as unused."""
    advice = "is left over from other seeds or languages; rename it for those that it was made with"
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


def _second_after(moment: float) -> float:
    """When every clock shows a later second than at that moment. `time()` in C lags by a tick of the kernel."""
    return math.floor(moment) + 1.02


def await_second_after(moment: float) -> None:
    time.sleep(max(0, _second_after(moment) - time.time()))


def next_second(played: Iterable[Played]) -> float:
    """When a run no longer gets the same seed as these did from `srand(time(0))`."""
    return _second_after(max((run.ended for one in played for run in one.transcripts.values()), default=0))


def play_again(played: Played, number: int) -> CaseResult:
    """One more run of each implementation, which must agree with its first."""
    case, result, transcripts, goldens, policy = played
    runs = list(result.runs)
    agree = _agreement(case, transcripts.values())
    for index, implementation in enumerate(case.implementations):
        first = transcripts.get(implementation.name)
        if first is None or "unstable" in runs[index].reasons:
            continue
        own_case, own_goldens = case.with_goldens_of(implementation.name), goldens[implementation.name]
        again, notes = _repeated(own_case, implementation, policy, own_goldens, first, agree)
        if agree(first, again):
            runs[index] = runs[index].noted(*notes)
            continue
        run = verdict.unstable(own_case, runs[index], first, again, number, own_goldens, policy)
        runs[index] = run._replace(differs=implementation.differs, group=runs[index].group)
    failed = any(run.status == "failed" for run in runs)
    return result._replace(status="failed" if failed else result.status, runs=tuple(runs))


def with_pin_hints(played: Played) -> Played:
    """With a note on each run that `pin: system` would make much faster."""
    runs = list(played.result.runs)
    for index, implementation in enumerate(played.case.implementations):
        if transcript := played.transcripts.get(implementation.name):
            runs[index] = runs[index].noted(*pin_advice.hints(played.case, implementation, played.policy, transcript))
    return played._replace(result=played.result._replace(runs=tuple(runs)))


def aborted(case: Case, why: str) -> CaseResult:
    if case.skip:
        return verdict.outline(case, "skipped")
    problems = (Problem("aborted", why),)
    runs = [RunResult(one.name, "failed", ("aborted",), problems=problems) for one in case.implementations]
    return verdict.outline(case, "failed", runs)
