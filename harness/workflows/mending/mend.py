"""`mend`: fits the inputs of failing cases to their program's prompts, and writes those on which all users agree."""

import os
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from harness import files
from harness.compare.prompts import Prompt
from harness.load.inputs import InputSource, all_edited, edited, source_of
from harness.load.survey import Survey, identity
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError
from harness.model.policy import Policy
from harness.model.results import OUTPUT_FAULTS, CaseResult
from harness.model.steps import Step
from harness.model.text import quoted
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.mending import replay, unshown
from harness.workflows.mending.choices import Choices
from harness.workflows.mending.fitter import Answer, Fit, Knowledge
from harness.workflows.mending.pages import Plan, steps_of
from harness.workflows.play import await_second_after, longest_seconds
from harness.workflows.running.review import changes_in
from harness.workflows.running.runner import outcome
from harness.workflows.updating import update
from harness.workflows.updating.sharing import Sharing

RUNS_OF_A_FIT = 4
"""It takes two, and new steps make them longer."""


class Person(Protocol):
    def answer(self, prompt: Prompt, cases: Sequence[Case]) -> tuple[Step, ...]:
        """The steps for a new prompt, or none to leave it."""

    def wants_old_items(self, rechoices: Sequence[str], cases: Sequence[Case]) -> bool:
        """Whether the cases are to get other keys, which choose in a changed menu what they chose before."""

    def accepts_pairing(self, results: Sequence[CaseResult]) -> bool:
        """Whether the steps are right for the prompts that they now meet. The cases all show the same change."""


class Mended(NamedTuple):
    """One written input that was changed."""

    cases: list[Case]
    plan: Plan
    prompts: Sequence[Prompt]
    """What the old steps answered."""
    fit: Fit


class Outcome(NamedTuple):
    mended: list[Mended]
    accepted: list[Case]
    """The cases whose new pairing the person accepted."""
    left: list[tuple[Case, Fit]]


def mend(cases: Sequence[Case], answers: Sequence[Answer], pool: Pool, person: Person | None) -> Outcome:
    chosen = [case for case in cases if not case.skip]
    mending = _Mending(pool, Knowledge(tuple(answers)))
    mending.examine(chosen)
    users = _users_of_inputs([case for case in chosen if mending.can_fit(case)], chosen)
    mending.examine(case for group in users.values() for case in group)
    before = {source.path: _version(source.path) for source in users}
    mending.fit_all(person)
    mended = mending.agreed(users)
    if mended:
        _write(mended, before)
    left = [case for case in chosen if mending.fits[case.id].plan is None]
    accepted = mending.accept_pairings(left, person) if person else []
    return Outcome(
        list(mended.values()), accepted, [(case, mending.fits[case.id]) for case in left if case not in accepted]
    )


def _users_of_inputs(wanted: Sequence[Case], chosen: Sequence[Case]) -> dict[InputSource, list[Case]]:
    """For each input that a wanted case is written with, every case of the suite that has it, selected or not."""
    if not wanted:
        return {}
    users: dict[InputSource, list[Case]] = {source_of(case): [] for case in wanted}
    everyone = {identity(case): case for case in (*Survey(case.sources[0] for case in wanted).cases, *chosen)}
    inputs = {case.steps for case in wanted}
    for case in everyone.values():
        if case.steps in inputs and (source := source_of(case)) in users:
            users[source].append(case)
    return users


def _version(path: str) -> int | None:
    return os.stat(path).st_mtime_ns if os.path.exists(path) else None


def _write(mended: dict[InputSource, Mended], before: dict[str, int | None]) -> None:
    for path in {source.path for source in mended}:
        if _version(path) != before[path]:
            raise HarnessError(f"{relative_path(path)} was edited meanwhile, so nothing was mended; run it again")
    files.write(all_edited({source: one.plan for source, one in mended.items()}))


def _as_it_is(case: Case) -> Fit:
    return Fit(tuple(range(len(case.steps))))


class _Mending:
    def __init__(self, pool: Pool, known: Knowledge) -> None:
        self._pool, self._known = pool, known
        self.fits: dict[str, Fit] = {}
        self._results: dict[str, CaseResult] = {}
        self._failing: dict[str, Case] = {}
        """The cases that are to be fitted."""
        self._prompts: dict[str, list[Prompt]] = {}
        self._examined_at = 0.0

    def can_fit(self, case: Case) -> bool:
        return case.id in self._failing

    def examine(self, cases: Iterable[Case]) -> None:
        """Play those that have not been played, and find out which can be fitted."""
        fresh = [case for case in cases if case.id not in self.fits]
        self.fits |= {case.id: Fit(reason="it is skipped") for case in fresh if case.skip}
        fresh = [case for case in fresh if not case.skip]
        tasks = (Task(replay.examine, (case,), longest_seconds([case])) for case in fresh)
        for case, value in zip(fresh, self._pool.ordered(tasks), strict=True):
            self.fits[case.id] = Fit(reason=value.why) if isinstance(value, Lost) else self._first_fit(case, value)
        self._examined_at = time.time()
        if self._known.answers:
            self._find_unshown([case for case in fresh if self.fits[case.id].reason == unshown.reason(case)])

    def _find_unshown(self, cases: Sequence[Case]) -> None:
        """Make ready for fitting those whose only trouble is the new prompts that the answers name."""
        tasks = (Task(unshown.old_prompts, (case, self._known), longest_seconds([case], 2)) for case in cases)
        for case, prompts in zip(cases, self._pool.ordered(tasks), strict=True):
            if prompts and not isinstance(prompts, Lost):
                self._failing[case.id], self._prompts[case.id] = case, prompts

    def _first_fit(self, case: Case, examined: replay.Examined) -> Fit:
        result, prompts = examined
        self._results[case.id] = result
        if prompts:
            keys = {prompt.key for prompt in (prompts[:-1] if case.end == "exit" else prompts)}
            self._known = self._known._replace(old=self._known.old | keys)
        if result.status != "failed" or result.reasons == {"no-transcript"}:
            return _as_it_is(case)
        if case.locked:
            return Fit(reason="it is locked")
        if case.mode == "pipe":
            return Fit(reason="it is piped, so its golden does not show what each step answered")
        if not case.has_golden:
            return Fit(reason="it has no golden to show what each step answered")
        if prompts:
            self._failing[case.id], self._prompts[case.id] = case, prompts
        elif not result.reasons <= OUTPUT_FAULTS:
            if unshown.cause(case):
                return Fit(reason=unshown.reason(case))
            return Fit(reason="no golden shows what each of its steps answered; the input may have been edited since")
        return _as_it_is(case)

    def fit_all(self, person: Person | None) -> None:
        """Fit every failing case, and again whenever more is known about a new prompt."""
        pending, asked = list(self._failing.values()), set[str]()
        while pending:
            self._fit(pending)
            pending = self._misled() or (self._answered(person, asked) if person else [])
        self._doubt_unreached()
        if person:
            self._offer_other_keys(person)

    def _choices(self, case: Case) -> Choices | None:
        """None for an ordinary change, in which a list may be in another order just because the dice fell otherwise."""
        if self._results[case.id].reasons <= OUTPUT_FAULTS:
            return None
        return Choices(case.steps, self._prompts[case.id])

    def _offer_other_keys(self, person: Person) -> None:
        """Ask once for all the menus. The cases are left if the person does not want the keys."""
        fits = {name: fit for name, fit in self.fits.items() if fit.plan is not None}
        found = [(name, visit.rechoice) for name, fit in fits.items() for visit in fit.visits if visit.rechoice]
        cases = [self._failing[name] for name in dict(found)]
        if cases and not person.wants_old_items(list(dict.fromkeys(phrase for _, phrase in found)), cases):
            self.fits |= {name: Fit(reason=f"it {phrase}") for name, phrase in reversed(found)}

    def _fit(self, cases: Sequence[Case]) -> None:
        tasks = (
            Task(
                replay.fit,
                (case, self._prompts[case.id], self._known, self._choices(case)),
                longest_seconds([case], RUNS_OF_A_FIT),
            )
            for case in cases
        )
        for case, value in zip(cases, self._pool.ordered(tasks), strict=True):
            self.fits[case.id] = Fit(reason=value.why) if isinstance(value, Lost) else value

    def _misled(self) -> list[Case]:
        """The cases that took for a rewording what another has shown to be a new prompt."""
        new = {fit.unanswered.key for fit in self.fits.values() if fit.unanswered} - self._known.new - self._known.old
        self._known = self._known._replace(new=self._known.new | new)
        return [case for case in self._failing.values() if self.fits[case.id].plan is not None and self._met(case, new)]

    def _met(self, case: Case, keys: set[str]) -> bool:
        fit = self.fits[case.id]
        return any(prompt and prompt.key in keys for prompt in (fit.stopped_at, *(one.prompt for one in fit.visits)))

    def _answered(self, person: Person, asked: set[str]) -> list[Case]:
        """Ask about new prompts until one is answered. Gives the cases that waited for it."""
        waiting: dict[str, tuple[Prompt, list[Case]]] = {}
        for case in self._failing.values():
            if (prompt := self.fits[case.id].unanswered) and prompt.key not in asked:
                waiting.setdefault(prompt.key, (prompt, []))[1].append(case)
        for key, (prompt, cases) in waiting.items():
            asked.add(key)
            if steps := person.answer(prompt, cases):
                self._known = self._known._replace(told=(*self._known.told, (key, steps)))
                return cases
        return []

    def _doubt_unreached(self) -> None:
        """A prompt that another case still meets is not gone, though this case was stopped before it came.

        Its step is dropped only where some case shows that it has changed places with the prompt at the end.
        """
        swaps = {pair for fit in self.fits.values() for pair in fit.swaps}
        still_asked = {visit.prompt.key for fit in self.fits.values() for visit in fit.visits}
        for name, fit in self.fits.items():
            unexplained = (one for one in fit.unreached if fit.ending and (one.key, fit.ending.key) not in swaps)
            if later := next((prompt for prompt in unexplained if prompt.key in still_asked), None):
                self.fits[name] = Fit(reason=f"{quoted(later.text)} now comes after the prompt at which it stops")

    def agreed(self, users: dict[InputSource, list[Case]]) -> dict[InputSource, Mended]:
        """The inputs that can be changed. The cases that needed any other are left, with the reason."""
        mended = {}
        for source, cases in users.items():
            if not (changed := [case for case in cases if self._new_steps(case) not in (None, case.steps)]):
                continue
            first, fit = changed[0], self.fits[changed[0].id]
            assert fit.plan is not None
            if reason := self._disagreement(first, cases) or _cannot_edit(source, fit.plan):
                self.fits |= {case.id: Fit(reason=reason) for case in changed}
            else:
                mended[source] = Mended(cases, fit.plan, self._prompts[first.id], fit)
        return mended

    def _new_steps(self, case: Case) -> tuple[Step, ...] | None:
        plan = self.fits[case.id].plan
        return None if plan is None else steps_of(plan, case.steps)

    def _disagreement(self, first: Case, cases: Sequence[Case]) -> str:
        for case in cases:
            if (steps := self._new_steps(case)) is None:
                why = self.fits[case.id].reason or "it meets a new prompt that has no answer"
                return f"its input is shared with {case.id}, which is left: {why}"
            if steps != self._new_steps(first):
                return f"its input is shared by {first.id} and {case.id}, which now need different steps"
        return ""

    def accept_pairings(self, left: Sequence[Case], person: Person) -> list[Case]:
        """Update the cases whose steps the person finds right for other prompts. No other command may."""
        changes: dict[object, list[Case]] = {}
        for case in left:
            result = self._results.get(case.id)
            if result and not case.locked and result.reasons - OUTPUT_FAULTS == {"wrong-prompt"}:
                changes.setdefault(result.signature or case.id, []).append(case)
        accepted = []
        for cases in changes.values():
            if person.accepts_pairing([self._results[case.id] for case in cases]):
                accepted += self._updated(cases)
        return accepted

    def _updated(self, cases: Sequence[Case]) -> list[Case]:
        """Their goldens are written only if they give the very output that was shown."""
        groups, policy = Sharing(cases).groups(cases), Policy(accepts_new_pairing=True)
        shown = changes_in([self._results[case.id] for case in cases])
        tasks = (Task(update.write_approved, (group, policy, shown), update.seconds(group)) for group in groups)
        await_second_after(self._examined_at)
        for group, value in zip(groups, self._pool.ordered(tasks), strict=True):
            for case, result in zip(group.cases, outcome(group.cases, value), strict=True):
                why = result.refusal or "`harness run` shows why"
                failed = result.status == "failed"
                self.fits[case.id] = Fit(reason=f"its new golden was refused: {why}") if failed else _as_it_is(case)
        return [case for case in cases if self.fits[case.id].plan is not None]


def _cannot_edit(source: InputSource, plan: Plan) -> str:
    try:
        files.require_writable(source.path)
        edited(source, plan)
    except HarnessError as error:
        return str(error)
    return ""
