"""The search: rounds of generated sessions, with each new fault shrunk and confirmed."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from harness.drive.program.system import confinement
from harness.model.case import Case
from harness.model.errors import HarnessError
from harness.model.policy import Policy
from harness.model.results import CaseResult
from harness.model.status import Status
from harness.model.steps import Wait
from harness.model.text import visible
from harness.workers.answers import OUT_OF_TIME, Lost
from harness.workers.pool import Pool, Task
from harness.workflows.explore.corpus import Corpus
from harness.workflows.explore.duplicates import Disagreements
from harness.workflows.explore.memory import Memory
from harness.workflows.explore.schedule import Schedule, Stage
from harness.workflows.explore.shrinking import shrunk
from harness.workflows.explore.symptoms import Kind, Symptom
from harness.workflows.explore.trial import SessionPlan, Trial, attempt, confirm, ends_from_outside, steps_of
from harness.workflows.play import build_tasks, longest_seconds

ROUND = 8
"""Sessions are planned this many at a time, from what earlier rounds showed, so that `-j` changes nothing."""
MAX_FINDINGS = 20
MAX_FALSE_HANGS = 5
MIN_TIMEOUT = 2.0
SHRINKING_TRIES = {"crash": 150, "disagreement": 150, "hang": 30}


class Finding(NamedTuple):
    kind: Kind
    case: Case
    result: CaseResult
    found_with: int
    """The number of steps before it was shrunk."""


def require_confinement() -> str | None:
    """Raises HarnessError if sessions cannot be confined here. Gives a note if they can be only in part."""
    if why := confinement.why_unavailable():
        raise HarnessError(
            f"explore types text that nobody chose, and cannot confine the program: {why}; "
            "add --unconfined if no input can make it do harm"
        )
    return confinement.shortfall()


def program_of(case: Case) -> object:
    return case.mode, _commands_of(case)


def _commands_of(case: Case) -> object:
    """A program has the same faults in every mode."""
    return case.folder, tuple(one.command for one in case.implementations)


class Search:
    def __init__(self, cases: Sequence[Case], seed: int, pool: Pool, policy: Policy, schedule: Schedule) -> None:
        runnable = [case for case in cases if not case.skip]
        self.written = [case._replace(steps=steps_of(case), end="stop", exit=0, after=()) for case in runnable]
        if not self.written:
            raise HarnessError("there is no case to start from; skipped cases are not explored")
        self.pool, self._policy, self._schedule = pool, policy, schedule
        self._chance = random.Random(seed)
        self._corpora = {program_of(case): Corpus() for case in self.written}
        self._with_waits = {program_of(case) for case in runnable if any(isinstance(step, Wait) for step in case.steps)}
        self._normal: dict[object, frozenset[Status]] = dict.fromkeys(self._corpora, frozenset({0}))
        for case in runnable:
            # A status that follows from a signal or from the end of input says nothing about other sessions.
            if isinstance(case.exit, int) and not any(map(ends_from_outside, case.steps)) and case.end != "eof":
                self._normal[program_of(case)] |= {case.exit}
        self._pace: dict[object, float] = {}
        """For each program, the most seconds that a sound session took for each of its steps."""
        self._seen: set[object] = set()
        self._disagreements = Disagreements(self.written)
        self.sessions = 0
        self.findings: list[Finding] = []
        self.unconfirmed = 0
        self.suspects: list[tuple[Kind, Case]] = []
        """Faults that there was no time to confirm."""
        self.unchecked: list[Case] = []
        """Cases that there was no time to check for whether they repeat."""
        self.unplayed = 0
        """How many of the given cases there was no time to play."""
        self.unmeasured: dict[str, None] = {}
        """With coverage, why a written case's lines could not be counted."""

    @property
    def screens(self) -> int:
        return sum(len(corpus.screens) for corpus in self._corpora.values())

    def during(self, stage: Stage) -> AbstractContextManager[None]:
        return self._schedule.during(stage, self.pool)

    def build(self, cases: Sequence[Case]) -> None:
        with self.during(Stage.BUILDING):
            list(self.pool.ordered(build_tasks(cases)))

    def run(self, runs: float, played: Callable[[Trial, bool], None]) -> Iterator[Finding]:
        """`played` is told of each session, and whether a person wrote it."""
        self.build(self.written)
        for written, plans in self._rounds():
            plans = plans[: int(min(runs - self.sessions, len(plans)))]
            for plan, trial in self._play(plans, written, played):
                yield from self._digest(plan, trial, written)
            if not self.sessions:
                raise HarnessError("no session ended in time; raise --time")
            if self.sessions >= runs or not self._schedule.allows_a_session():
                return

    def _play(
        self, plans: list[SessionPlan], written: bool, played: Callable[[Trial, bool], None]
    ) -> list[tuple[SessionPlan, Trial]]:
        """The sessions of one round that end in time."""
        due = itertools.takewhile(lambda _: not self.sessions or self._schedule.allows_a_session(), plans)
        trials = []
        with self.during(Stage.FIRST_SESSIONS if written else Stage.EXPLORING):
            outcomes = self.pool.ordered(map(self.task, due))
            for plan, trial in zip(plans, outcomes, strict=False):
                if trial is OUT_OF_TIME:
                    continue
                if isinstance(trial, Lost) or trial.launch_error:
                    why = trial.why if isinstance(trial, Lost) else trial.launch_error
                    raise HarnessError(visible(f"cannot explore from {plan.case.id}: {why}"))
                trials.append((plan, trial))
                self.sessions += 1
                played(trial, written)
        if written:
            self.unplayed = len(plans) - len(trials)
        return trials

    def _rounds(self) -> Iterator[tuple[bool, list[SessionPlan]]]:
        yield True, list(map(SessionPlan, self.written))
        corpora = itertools.cycle(self._corpora.values())
        while True:
            yield False, [next(corpora).plan(self._chance) for _ in range(ROUND)]

    def task(self, plan: SessionPlan) -> Task[Trial]:
        """A hang is suspected long before the case's timeout, and confirmed with it."""
        case, program = plan.case, program_of(plan.case)
        pace = self._pace.get(program, math.inf)
        # A session must be able to end within the case's timeout, however slowly the program takes its steps.
        length = (
            plan.length
            if pace == math.inf
            else min(plan.length, max(1, int(case.timeout / pace / 4) - len(case.steps)))
        )
        hurried = case._replace(timeout=min(case.timeout, MIN_TIMEOUT + 10 * pace * (len(case.steps) + length + 10)))
        memory = self._corpora[program].memory if length else Memory()
        plan = plan._replace(case=hurried, length=length, seconds=self._schedule.session_seconds)
        arguments = plan, memory, self._normal[program], self._policy
        return Task(attempt, arguments, longest_seconds([hurried], 3) + 3 * length * case.settle)

    def as_written(self, case: Case) -> Case:
        """With the timeout that the session was hurried from."""
        return case._replace(timeout=self.origin(case).timeout)

    def origin(self, case: Case) -> Case:
        return next(one for one in self.written if one.id == case.id)

    def _digest(self, plan: SessionPlan, trial: Trial, written: bool) -> Iterator[Finding]:
        program, trial = program_of(plan.case), trial._replace(case=self.as_written(trial.case))
        corpus, hangs = self._corpora[program], any(symptom.kind == "hang" for symptom in trial.symptoms)
        corpus.learn(plan.case, trial, written)
        self.unmeasured |= dict.fromkeys(f"{trial.case.id}: {why}" for why in trial.unmeasured if written)
        if not hangs and not trial.is_stuck:
            self._pace[program] = max(self._pace.get(program, 0), trial.seconds / (len(trial.case.steps) + 10))
        # Such a program may not show when it waits, and then seems to hang wherever a wait step is missing.
        corpus.needs_waits |= hangs and program in self._with_waits
        program = _commands_of(plan.case)
        for symptom, steps in trial.symptoms.items():
            is_excused = symptom.kind == "hang" and corpus.needs_waits
            is_excused |= symptom.kind == "disagreement" and self._disagreements.has(program, trial, steps)
            if not is_excused and (program, symptom) not in self._seen and len(self.findings) < MAX_FINDINGS:
                self._seen.add((program, symptom))
                yield from self._follow_up(trial, symptom, steps)

    def _follow_up(self, trial: Trial, symptom: Symptom, found_with: int) -> Iterator[Finding]:
        program = _commands_of(trial.case)

        def match(other: Trial) -> Symptom | None:
            """A crash shows where it is. The look of the others changes as steps go."""
            if symptom in other.symptoms:
                return symptom
            alike = (one for one, at in other.symptoms.items() if one.kind == symptom.kind != "crash" and at)
            return next(alike, None)

        def needed(other: Trial) -> int | None:
            return other.symptoms[found] if (found := match(other)) else None

        seed = self.origin(trial.case).seed
        with self.during(Stage.SHRINKING):
            small = shrunk(trial, seed, needed, self.task, self.pool, SHRINKING_TRIES[symptom.kind])
        case, final = self.as_written(small.case), match(small) or symptom
        marks: set[object] = {(program, case.steps, final.kind), *([(program, final)] if final != symptom else [])}
        is_known = not self._seen.isdisjoint(marks)
        if final.kind == "disagreement":
            is_known |= self._disagreements.has(program, small, len(case.steps))
            self._disagreements.add(program, small, len(case.steps))
        self._seen |= marks
        if is_known:
            return
        # A pipe's input ends after the fault, which may itself be one. On a terminal, the saved case can stop it there.
        forms = [case._replace(mode="pty", echo=False, stderr="merged"), case] if case.mode == "pipe" else [case]
        for form in forms:
            with self.during(Stage.CONFIRMING):
                result = self.pool.one(Task(confirm, (form, final.kind), longest_seconds([form], 2)))
            if result is OUT_OF_TIME:
                self.suspects.append((final.kind, case))
                return
            if isinstance(result, CaseResult):
                self.findings.append(Finding(final.kind, form, result, found_with))
                yield self.findings[-1]
                return
        self.unconfirmed += 1
        # A session that was only slow must not hide a real hang at the same prompt.
        if final.kind == "hang" and self.unconfirmed < MAX_FALSE_HANGS:
            self._seen -= {(program, final), (program, symptom), *marks}
