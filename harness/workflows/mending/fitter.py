"""Gives each prompt of a changed program the steps that answered it before. It does no I/O."""

import itertools
import re
from collections import deque
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from harness.compare.prompts import Prompt
from harness.model.steps import Line, Pause, Step, Wait
from harness.model.text import quoted
from harness.workflows.mending.choices import Choices, plan_for
from harness.workflows.mending.pages import Page, Plan, Visit, assembled, between, pages_of, steps_of

ALIKE = 60
"""From this similarity, out of 100, two last lines are taken for the same ending."""
MAX_NEW_IN_A_ROW = 50


class Answer(NamedTuple):
    """The steps for each new prompt that matches."""

    pattern: re.Pattern[str]
    steps: tuple[Step, ...]


class Knowledge(NamedTuple):
    """What holds for every case. Prompts are known by their keys."""

    answers: tuple[Answer, ...] = ()
    told: tuple[tuple[str, tuple[Step, ...]], ...] = ()
    """The answers that the person gave, each to one prompt."""
    old: frozenset[str] = frozenset()
    """The prompts that some golden holds."""
    new: frozenset[str] = frozenset()
    """The prompts that have proved to be no rewording of an old one."""


class Fit(NamedTuple):
    """What became of one case. It has a plan, or else a new prompt or a reason."""

    plan: Plan | None = None
    unanswered: Prompt | None = None
    reason: str = ""
    visits: tuple[Visit, ...] = ()
    stopped_at: Prompt | None = None
    unreached: tuple[Prompt, ...] = ()
    """The old prompts that had not come when the case was stopped. They may be gone, or only later."""
    ending: Prompt | None = None
    """The prompt at which it was stopped, or sent a signal."""
    swaps: frozenset[tuple[str, str]] = frozenset()
    """The keys of each two neighbouring prompts that have changed places, in their old order."""


class Fitter:
    """Chooses the steps of one replay. The nth time that a prompt comes, it gets what it got the nth time before.

    An unknown prompt with no answer is tried as a rewording of the one that was due. That holds only if the old
    wording never comes, and the prompts after it are those that followed before.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        prompts: Sequence[Prompt],
        is_screen: bool,
        awaits_exit: bool,
        known: Knowledge,
        choices: Choices | None = None,
    ) -> None:
        self._steps, self._end, self._known = steps, prompts[-1], known
        self._awaits_exit, self._choices = awaits_exit, choices
        self._pages = pages_of(steps, prompts, is_screen)
        self._unused: dict[str, deque[int]] = {}
        for number, page in enumerate(self._pages):
            self._unused.setdefault(page.prompt.key, deque()).append(number)
        self._visits: list[Visit] = []
        self._taken: list[int] = []
        self._seen: set[str] = set()
        self._old_keys: dict[str, str] = {}
        """The old key of each reworded prompt."""
        self._reworded: dict[str, Prompt] = {}
        """The new wording, by the old key."""
        self._in_doubt: Prompt | None = None
        """The first rewording that no known prompt has followed yet."""
        self._has_waited = False
        self._failure: Fit | None = None
        self._stopped_at: Prompt | None = None

    def opening(self) -> list[Step]:
        return self._pauses_before(0)

    def steps_for(self, prompt: Prompt) -> Sequence[Step]:
        """What to do at this prompt. Nothing means that the replay is over."""
        # The waits that were tried have matched.
        self._failure = None
        if prompt.key in self._reworded:
            return self._give_up(Fit(unanswered=self._reworded[prompt.key]))
        key = self._old_keys.get(prompt.key, prompt.key)
        if self._is_within_the_end(prompt, key):
            self._end = prompt._replace(key=key)
        if key in self._unused or (key == self._end.key and not self._awaits_exit):
            return self._at_old(prompt, key)
        if answer := self._answer_to(prompt):
            return self._at_new(prompt, answer)
        return self._at_unknown(prompt)

    def fit(self, last: Prompt) -> Fit:
        """The outcome, once the replay is over. `last` is what the program showed at the end."""
        fit = self._failure or self._concluded(self._stopped_at or last)
        keys = [page.prompt.key for page in self._pages]
        swaps = {(keys[late], keys[early]) for early, late in itertools.pairwise(self._taken) if late < early}
        return fit._replace(visits=tuple(self._visits), stopped_at=self._stopped_at, swaps=frozenset(swaps))

    @property
    def _due(self) -> int:
        """The page after the one that was last taken."""
        return self._taken[-1] + 1 if self._taken else 0

    def _is_within_the_end(self, prompt: Prompt, key: str) -> bool:
        """Whether the old run ended at this prompt and printed more, as a program does at the end of its input."""
        if self._awaits_exit or self._due < len(self._pages):
            return False
        text = next((page.prompt.text for page in self._pages if page.prompt.key == key), prompt.text)
        return bool(text) and text in self._end.shown

    def _at_old(self, prompt: Prompt, key: str) -> Sequence[Step]:
        self._seen.add(key)
        waiting = self._unused.get(key)
        due_key = self._pages[self._due].prompt.key if self._due < len(self._pages) else self._end.key
        if self._in_doubt and key != due_key:
            return self._give_up(Fit(unanswered=self._in_doubt))
        if prompt.key == key:
            self._in_doubt = None
        if waiting:
            return self._take(prompt, waiting.popleft())
        if self._awaits_exit or (key != self._end.key and not self._has_lost_its_end()):
            return self._give_up(Fit(reason=f"{quoted(prompt.text)} is asked more often than before"))
        self._stopped_at = prompt
        return ()

    def _has_lost_its_end(self) -> bool:
        """Whether the prompt at which the case stopped has changed places, or is gone."""
        return self._taken != sorted(self._taken) or self._end.key not in self._seen

    def _answer_to(self, prompt: Prompt) -> tuple[Step, ...]:
        if told := dict(self._known.told).get(prompt.key):
            return told
        # A match in the question itself counts for more than one in the text around it.
        texts = prompt.text, prompt.shown
        return next((one.steps for text in texts for one in self._known.answers if one.pattern.search(text)), ())

    def _at_new(self, prompt: Prompt, answer: tuple[Step, ...]) -> Sequence[Step]:
        recent = self._visits[-MAX_NEW_IN_A_ROW:]
        if len(recent) == MAX_NEW_IN_A_ROW and all(visit.page is None for visit in recent):
            return self._give_up(Fit(reason=f"the answer to {quoted(prompt.text)} does not get past it"))
        if recent and recent[-1].page is None and recent[-1].prompt.text == prompt.text:
            return self._give_up(Fit(reason=f"{quoted(prompt.text)} is asked again after its answer"))
        self._visits.append(Visit(prompt, None, answer))
        return answer

    def _at_unknown(self, prompt: Prompt) -> Sequence[Step]:
        if prompt.key in self._known.new:
            return self._give_up(Fit(unanswered=prompt))
        waits = [self._steps[index] for index in between(self._pages, self._due, len(self._steps))]
        waits = [step for step in waits if isinstance(step, Wait)]
        if waits and not self._has_waited:
            # The prompt may be still to come.
            self._has_waited = True
            self._failure = Fit(unanswered=self._in_doubt or prompt)
            return waits
        if self._due == len(self._pages) and not self._awaits_exit:
            return self._at_unknown_end(prompt)
        if self._due < len(self._pages) and (key := self._pages[self._due].prompt.key) not in self._seen:
            self._old_keys[prompt.key], self._reworded[key] = key, prompt
            self._seen.add(key)
            self._in_doubt = self._in_doubt or prompt
            return self._take(prompt, self._unused[key].popleft())
        return self._give_up(Fit(unanswered=self._in_doubt or prompt))

    def _at_unknown_end(self, prompt: Prompt) -> Sequence[Step]:
        """The steps are used up. The prompt is the old end in other words, or else a new one before that end."""
        is_end = prompt.key in self._known.old or fuzz.ratio(prompt.key, self._end.key) >= ALIKE
        if not is_end and self._end.key in self._seen and self._end.key not in self._reworded:
            return self._give_up(Fit(unanswered=self._in_doubt or prompt))
        self._stopped_at = prompt
        return ()

    def _take(self, prompt: Prompt, number: int) -> Sequence[Step]:
        page = self._pages[number]
        visit = Visit(prompt, number, tuple(page.steps))
        if self._choices and (other := self._choices.rechosen(page, prompt)):
            if other.steps is None:
                return self._give_up(Fit(reason=f"it {other.phrase}; the menu does not show the old item"))
            plan = plan_for(other.steps, page, self._steps)
            visit = Visit(prompt, number, plan, other.phrase, self._choices.items(page))
        self._taken.append(number)
        self._visits.append(visit)
        self._has_waited = False
        return [*steps_of(visit.plan, self._steps), *self._pauses_before(number + 1)]

    def _pauses_before(self, number: int) -> list[Step]:
        steps = (self._steps[index] for index in between(self._pages, number, len(self._steps)))
        return [step for step in steps if isinstance(step, Pause)]

    def _give_up(self, failure: Fit) -> Sequence[Step]:
        self._failure = failure
        return ()

    def _concluded(self, last: Prompt) -> Fit:
        taken = set(self._taken)
        dropped = [page for number, page in enumerate(self._pages) if number not in taken]
        unreached = self._pages[max(taken, default=-1) + 1 :]
        if self._in_doubt and unreached:
            return Fit(unanswered=self._in_doubt)
        ending, cut_off = self._ending(taken)
        if reason := self._doubt([page for page in dropped if page not in cut_off], unreached, last):
            return Fit(reason=reason)
        if misread := next((page for page in dropped if self._is_still_shown(page, last)), None):
            return Fit(reason=f"its golden does not show which prompt step {misread.steps.stop} answered")
        plan = assembled(self._steps, self._pages, self._visits, last)
        return Fit(plan, unreached=tuple(page.prompt for page in cut_off), ending=ending)

    def _ending(self, taken: Collection[int]) -> tuple[Prompt | None, Sequence[Page]]:
        """The prompt at which the case itself ended the program, and the old pages before it that had not come."""
        pages = self._pages
        if self._stopped_at:
            return self._stopped_at, pages[max(taken, default=-1) + 1 :]
        if self._taken[-1:] == [len(pages) - 1] and self._steps[pages[-1].steps[-1]].need == "rest":
            # That step is a signal, or a key that sends one.
            return pages[-1].prompt, pages[max(self._taken[:-1], default=-1) + 1 : -1]
        return None, ()

    def _is_still_shown(self, page: Page, last: Prompt) -> bool:
        """Whether an empty answer, which leaves no trace, was put down to a line that is only output."""
        if page.prompt.key in self._seen or steps_of(tuple(page.steps), self._steps) != (Line(""),):
            return False
        shown = [last, *(visit.prompt for visit in self._visits)]
        return bool(page.prompt.text) and any(page.prompt.text in one.shown for one in shown)

    def _doubt(self, dropped: Sequence[Page], unreached: Sequence[Page], last: Prompt) -> str:
        """Why the steps that were not used cannot simply be dropped."""
        for page in dropped:
            if page.prompt.key in self._seen:
                return f"{quoted(page.prompt.text)} is asked less often than before, so which step to drop is unclear"
        at = self._stopped_at
        # After the end of input a program may print more, so the old end need not be its last line.
        ends_alike = fuzz.ratio(self._old_keys.get(last.key, last.key), self._end.key) >= ALIKE
        ends_alike = ends_alike or bool(at and at.text and at.text in self._end.shown)
        if unreached and not (ends_alike and (self._taken or not self._stopped_at)):
            return f"it now ends at {quoted(last.text)}, before {quoted(unreached[0].prompt.text)}"
        is_changed = dropped or any(visit.page is None for visit in self._visits)
        if at and is_changed and not ends_alike and at.key not in self._known.old:
            return f"it used to end at {quoted(self._end.text)}, and would now end at {quoted(at.text)}"
        return ""
