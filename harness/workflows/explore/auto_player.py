"""A player that learns, for each prompt, which answers move the program on."""

import random

from harness.model.improvising import View
from harness.model.steps import Line, Secret, Step
from harness.workflows.explore import answers, shapes
from harness.workflows.explore.care import Answer, Care
from harness.workflows.explore.features import Vocabulary
from harness.workflows.explore.memory import MAX_GIVEN, Memory, PromptRecord

CURIOSITY = 0.4
"""How often a prompt gets an option that it offers and has never been given, if there is one."""
REUSE = 0.55
"""How often a known prompt gets an answer that has worked there."""
CAREFUL = 0.7
"""The share of players that take care. The others find what odd answers do."""
STEPS_TO_LEAVE = 12
"""A player whose steps are used up may take this many more to end the program, which often sums up as it ends."""


class AutoPlayer:
    """The improviser of one session."""

    def __init__(self, memory: Memory, seed: int, length: int, earlier: tuple[Step, ...] = ()) -> None:
        self._memory, self._chance, self._left = memory, random.Random(seed), length
        # It does not see the screens of the earlier steps, so the known prompts stand for them.
        self._words = Vocabulary(" ".join(memory.prompts).split())
        for step in earlier:
            self._words.note_step(step)
        self.ways: list[str | None] = []
        """How each step was made up. None for one that was remembered."""
        self._last: dict[str, Step] = {}
        # Each session has its own temper, so that some get deep, some repeat themselves and others try odd things.
        self._reuse = self._chance.choice((0.3, REUSE, REUSE, 0.8))
        self._habit = self._chance.choice((0, 0.1, 0.1, 0.6))
        self._caution = self._chance.choice((0, 0, 0.8, 0.95))
        self._variety = self._chance.choice((0, 0.3, 0.6, 0.9))
        self._care = Care(memory) if self._chance.random() < CAREFUL else None
        if self._care and self._variety and self._chance.random() < 0.4:
            self._reuse = 0.97
        self._previous: tuple[str, Step] | None = None
        self._position: Step | None = None
        """The last line of several numbers that led to another prompt."""
        can_leave = length > 0 and any(record.exits for record in memory.prompts.values())
        self._left_to_leave = STEPS_TO_LEAVE if can_leave else 0
        self._recent = ""
        """The last of what was shown, since a number may have been given a few questions ago."""

    def __call__(self, view: View) -> Step | None:
        if not self._left and not self._left_to_leave:
            return None
        prompt = self._words.prompt_of(view)
        self._recent = f"{self._recent}\n{view.text}"[-1000:]
        if self._previous:
            asked, answered = self._previous
            if asked != prompt and len(shapes.numbers_in(answered)) > 1:
                self._position = answered
        step, way = self._play_on(view, prompt) if self._left else self._leave(view, prompt)
        self._last[prompt] = step
        self._previous = prompt, step
        self.ways.append(way)
        self._words.note_step(step)
        return step

    def _exits_at(self, prompt: str) -> list[Step]:
        record = self._memory.prompts.get(prompt)
        return record.exits if record else []

    def _play_on(self, view: View, prompt: str) -> Answer:
        """An answer that is known to end the program is taken only if it comes up twice running."""
        self._left -= 1
        step, way = self._answer(view, prompt)
        return self._answer(view, prompt) if step in self._exits_at(prompt) else (step, way)

    def _leave(self, view: View, prompt: str) -> Answer:
        self._left_to_leave -= 1
        exits = self._exits_at(prompt)
        return (self._chance.choice(exits), None) if exits else self._answer(view, prompt)

    def _answer(self, view: View, prompt: str) -> Answer:
        def choose() -> Answer:
            step, way = self._choose(view, prompt)
            return (step if way else self._renumbered(step, prompt)), way

        return self._care.best_of(choose, prompt) if self._care else choose()

    def _renumbered(self, step: Step, prompt: str) -> Step:
        """A remembered answer, at times with other numbers. Else the first few that worked would fill every session."""
        chance, record = self._chance, self._memory.prompts.get(prompt)
        if not record or not shapes.numbers_in(step) or chance.random() >= self._variety:
            return step
        if self._position and shapes.shape_of(self._position) == shapes.shape_of(step) and chance.random() < 0.4:
            return shapes.next_to(self._position, chance)
        return shapes.among(step, record.good, 0.03 if self._care else 0.3, chance)

    def _choose(self, view: View, prompt: str) -> Answer:
        chance, record = self._chance, self._memory.prompts.get(prompt)
        good = list(record.good) if record else []
        if view.reads_lines and (untried := _untried(view, record)) and chance.random() < CURIOSITY:
            return chance.choice(untried), "option"
        if (proven := self._memory.proven.get(prompt)) and chance.random() < self._caution:
            return chance.choice(proven), None
        if self._last.get(prompt) in good and chance.random() < self._habit:
            return self._last[prompt], None
        if good and chance.random() < self._reuse:
            offered = [step for step in map(Line, answers.options_of(view)) if step in good]
            return chance.choice(offered if offered and chance.random() < 0.7 else good), None
        if (known := good + list(self._memory.written)) and chance.random() < (0.3 if self._memory.written else 0.1):
            step = chance.choice(known)
            if step.types_text and not isinstance(step, Secret) and chance.random() < 0.6:
                step = step.with_value(answers.varied(step.text, chance))
            return step, None
        ways = answers.LINES if view.reads_lines or chance.random() < self._share_of_lines(view) else answers.KEYS
        weights = [usual * _success(record, name) for name, (usual, _) in ways.items()]
        while True:
            (name,) = chance.choices(list(ways), weights)
            if made := ways[name][1](self._seen_by(name, view), chance):
                return made, name

    def _seen_by(self, way: str, view: View) -> View:
        """Some ways go by more than the last reply."""
        if way in (answers.SHOWN_NUMBER, answers.FRACTION):
            return view._replace(text=self._recent)
        if way == answers.EXAMPLE:
            return view._replace(text=" ".join(self._memory.examples))
        if way == answers.CODE:
            return view._replace(text=" ".join(self._memory.letters))
        if way == answers.COMMAND:
            return view._replace(text="\n".join([*self._memory.usages, view.text]))
        return view

    def _share_of_lines(self, view: View) -> float:
        """Out of line mode, a program may want keys, or may be a line editor."""
        written = self._memory.written
        if not written:
            return 0.1 if view.is_screen else 0.7
        share = sum(isinstance(step, Line) for step in written) / len(written)
        return min(0.95, max(0.05, share))


def _untried(view: View, record: PromptRecord | None) -> list[Step]:
    """The options that are offered, and the empty line, which any prompt may get from a person."""
    given = record.given if record else {}
    if len(given) >= MAX_GIVEN:
        return []
    return [step for step in map(Line, [*answers.options_of(view), ""]) if step not in given]


def _success(record: PromptRecord | None, way: str) -> float:
    """A way that has never worked at a prompt is still tried now and then."""
    return 1.0 if record is None else 0.04 + (record.worked[way] + 0.5) / (record.tried[way] + 1)
