"""The search: rounds of generated sessions, with each new fault shrunk and confirmed."""

import itertools
import math
import random
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.results import CaseResult
from harness.model.status import Status
from harness.model.steps import Step, Wait
from harness.model.text import visible
from harness.workers.pool import Pool, Task
from harness.workers.worker import Lost
from harness.workflows.explore.corpus import Corpus
from harness.workflows.explore.trial import Kind, Symptom, Trial, attempt, confirm, steps_of
from harness.workflows.play import allowance

ROUND = 16
"""Sessions are made this many at a time, from what earlier rounds showed, so the number of workers changes nothing."""
MAX_FINDINGS = 20
MAX_FALSE_HANGS = 5
MIN_TIMEOUT = 2.0


class Finding(NamedTuple):
    kind: Kind
    case: Case
    result: CaseResult
    found_with: int
    """The number of steps before it was shrunk."""


def _program(case: Case) -> object:
    return case.folder, case.mode == "pipe", tuple(one.command for one in case.implementations)


class Search:
    def __init__(self, cases: Sequence[Case], seed: int, pool: Pool) -> None:
        runnable = [case for case in cases if not case.skip]
        # A program that needs wait steps does not show when it waits, so every new session would seem to hang.
        self.left_out = [case for case in runnable if any(isinstance(step, Wait) for step in case.steps)]
        self._written = [
            case._replace(steps=steps_of(case), end="stop", exit=0) for case in runnable if case not in self.left_out
        ]
        if not self._written:
            raise HarnessError(
                "there is no case to start from; skipped cases and those with wait steps are not explored"
            )
        self._pool = pool
        self._chance = random.Random(seed)
        self._corpora = {_program(case): Corpus() for case in self._written}
        self._normal: dict[object, frozenset[Status]] = dict.fromkeys(self._corpora, frozenset({0}))
        for case in runnable:
            # A status that follows from a signal or from the end of input says nothing about other sessions.
            if (
                case not in self.left_out
                and isinstance(case.exit, int)
                and len(steps_of(case)) >= len(case.steps)
                and case.end != "eof"
            ):
                self._normal[_program(case)] |= {case.exit}
        self._pace: dict[object, float] = {}
        """For each program, the most seconds that a sound session took for each of its steps."""
        self._seen: set[object] = set()
        self.sessions = 0
        self.findings: list[Finding] = []
        self.unconfirmed = 0

    @property
    def screens(self) -> int:
        return sum(len(corpus.screens) for corpus in self._corpora.values())

    def run(self, runs: float, seconds: float, played: Callable[[], None]) -> Iterator[Finding]:
        deadline = time.monotonic() + seconds
        for written, cases in self._rounds():
            cases = cases[: int(min(runs - self.sessions, len(cases)))]
            due = itertools.takewhile(lambda _: not self.sessions or time.monotonic() < deadline, cases)
            trials = []
            for trial in self._pool.ordered(map(self._task, due)):
                trials.append(trial)
                self.sessions += 1
                played()
            for case, trial in zip(cases, trials, strict=False):
                yield from self._digest(case, trial, written)
            if self.sessions >= runs or time.monotonic() >= deadline or len(self.findings) >= MAX_FINDINGS:
                return

    def _rounds(self) -> Iterator[tuple[bool, list[Case]]]:
        yield True, self._written
        corpora = itertools.cycle(self._corpora.values())
        while True:
            yield False, [next(corpora).generate(self._chance) for _ in range(ROUND)]

    def _task(self, case: Case) -> Task[Trial]:
        """A hang is suspected long before the case's timeout, and confirmed with it."""
        pace = self._pace.get(_program(case), math.inf)
        hurried = case._replace(timeout=min(case.timeout, MIN_TIMEOUT + 10 * pace * (len(case.steps) + 10)))
        return Task(attempt, (hurried, self._normal[_program(case)]), allowance([hurried], 2))

    def _digest(self, case: Case, trial: Trial | Lost, written: bool) -> Iterator[Finding]:
        if isinstance(trial, Lost) or trial.launch_error:
            why = trial.why if isinstance(trial, Lost) else trial.launch_error
            raise HarnessError(visible(f"cannot explore from {case.id}: {why}"))
        program = _program(case)
        self._corpora[program].learn(case, trial, written)
        if trial.symptom is None or trial.symptom.kind != "hang":
            self._pace[program] = max(self._pace.get(program, 0), trial.seconds / (trial.used + 10))
        if trial.symptom is None or (program, trial.symptom) in self._seen or len(self.findings) >= MAX_FINDINGS:
            return
        self._seen.add((program, trial.symptom))
        start = case._replace(steps=case.steps[: trial.used])
        shrunk, symptom = self._shrink(start, trial.symptom)
        marks = {(program, shrunk.steps, symptom.kind), *([(program, symptom)] if symptom != trial.symptom else [])}
        if symptom.kind == "disagreement" and shrunk.steps:
            marks.add((program, len(shrunk.steps), self._sort_of(shrunk.steps[-1])))
        known = not self._seen.isdisjoint(marks)
        self._seen |= marks
        if known:
            return
        # Mended, a piped program would meet the end of this input. On a terminal, the saved case can stop it there.
        forms = [shrunk._replace(mode="pty", echo=False)] * (shrunk.mode == "pipe") + [shrunk]
        for form in forms:
            result = self._pool.one(Task(confirm, (form, symptom.kind), allowance([form], 2)))
            if isinstance(result, CaseResult):
                self.findings.append(Finding(symptom.kind, form, result, len(start.steps)))
                yield self.findings[-1]
                return
        self.unconfirmed += 1
        # A session that was only slow must not hide a real hang at the same prompt.
        if symptom.kind == "hang" and self.unconfirmed < MAX_FALSE_HANGS:
            self._seen -= {(program, symptom), (program, trial.symptom)}

    def _sort_of(self, step: Step) -> object:
        """A step of the written cases is its own sort. Made-up text is sorted by the kinds of character in it."""
        if any(step in case.steps for case in self._written):
            return step
        return frozenset(unicodedata.category(character)[0] + str(character.isascii()) for character in step.text)

    def _shrink(self, case: Case, symptom: Symptom) -> tuple[Case, Symptom]:
        """Take steps away, many at a time and then fewer, until no single one can go."""
        seed = next(one.seed for one in self._written if one.id == case.id)
        while True:
            simpler = [case._replace(seed=seed)] if case.seed != seed else []
            candidates = itertools.chain(simpler, (case._replace(steps=steps) for steps in _shorter(case.steps)))
            found = self._first_with(symptom, candidates)
            if found is None:
                return case, symptom
            case, symptom = found

    def _first_with(self, symptom: Symptom, candidates: Iterator[Case]) -> tuple[Case, Symptom] | None:
        found: list[tuple[Case, Symptom]] = []
        tried: list[Case] = []

        def tasks() -> Iterator[Task[Trial]]:
            for candidate in itertools.takewhile(lambda _: not found, candidates):
                tried.append(candidate)
                yield self._task(candidate)

        for number, trial in enumerate(self._pool.ordered(tasks())):
            if found or isinstance(trial, Lost) or trial.symptom is None:
                continue
            # A crash shows where it is, so two can be told apart. The look of the others changes as steps go.
            if trial.symptom == symptom or trial.symptom.kind == symptom.kind != "crash":
                found.append((tried[number]._replace(steps=tried[number].steps[: trial.used]), trial.symptom))
        return found[0] if found else None


def _shorter(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """Long stretches are cut on a grid, and short ones everywhere, since a menu takes steps in twos and threes."""
    seen = set()
    halves = [len(steps) >> shift for shift in range(len(steps).bit_length()) if len(steps) >> shift > 3]
    cuts = [(0, len(steps) - 1)] * (len(steps) > 1)
    cuts += [(start, size) for size in halves for start in range(0, len(steps), size)]
    cuts += [(start, size) for size in (1, 2, 3) for start in range(len(steps) - size + 1)]
    for start, size in cuts:
        if (rest := steps[:start] + steps[start + size :]) not in seen:
            seen.add(rest)
            yield rest
