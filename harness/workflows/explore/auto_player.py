"""A player that learns, for each prompt, which answers move the program on."""

import random
from collections import Counter
from typing import NamedTuple

from harness.model.improvising import View
from harness.model.steps import Line, Secret, Step
from harness.workflows.explore import answers
from harness.workflows.explore.features import END, Vocabulary

MAX_ANSWERS = 40
MAX_GIVEN = 100
MAX_PROMPTS = 400
CURIOSITY = 0.4
"""How often a prompt gets an option that it offers and has never been given, if there is one."""
REUSE = 0.55
"""How often a known prompt gets an answer that has worked there."""
MAX_USAGES = 40
MAX_LETTERS = 10
STEPS_TO_LEAVE = 12
"""A player whose steps are used up may take this many more to end the program, which often sums up as it ends."""


class PromptRecord(NamedTuple):
    """What is known of one prompt."""

    good: dict[Step, None]
    """Answers that led to another prompt, or to another reply than nonsense gets."""
    tried: Counter[str]
    worked: Counter[str]
    """By the way in which the answer was made up."""
    given: dict[Step, None]
    """The first answers that it got."""
    ends: dict[Step, bool]
    """For each answer that has ended the program, whether it has done so ever since."""

    @property
    def exits(self) -> list[Step]:
        return [step for step, always in self.ends.items() if always]


class Memory:
    """It holds lists and dicts alone, and never goes by the order of a set, so one seed gives the same sessions."""

    def __init__(self) -> None:
        self.prompts: dict[str, PromptRecord] = {}
        self.written: dict[Step, None] = {}
        """Steps that a person wrote, which may mean something at any prompt."""
        self.proven: dict[str, list[Step]] = {}
        """For each prompt, the answers that took the session that got furthest on its way."""
        self.usages: dict[str, None] = {}
        """Such as "add <text>". A program shows them seldom, and they hold at any time."""
        self.letters: dict[str, None] = {}
        """The first that the program showed alone."""

    def note_line(self, line: str) -> None:
        if len(self.letters) < MAX_LETTERS:
            self.letters |= dict.fromkeys(answers.LONE_LETTER.findall(line))
        for usage in answers.USAGE.finditer(line):
            if len(self.usages) < MAX_USAGES:
                self.usages[usage[0]] = None

    def learn(self, prompt: str, step: Step, way: str | None, following: str, worked: bool) -> None:
        if prompt not in self.prompts and len(self.prompts) >= MAX_PROMPTS:
            return
        record = self.prompts.setdefault(prompt, PromptRecord({}, Counter(), Counter(), {}, {}))
        if following == END and worked and len(record.ends) < MAX_GIVEN:
            record.ends.setdefault(step, step not in record.good)
        elif step in record.ends:
            record.ends[step] = False
        if len(record.given) < MAX_GIVEN:
            record.given[step] = None
        if way:
            record.tried[way] += 1
            record.worked[way] += worked
        # An answer that ends the program is found again easily enough, and to repeat it would keep sessions short.
        if worked and following != END and len(record.good) < MAX_ANSWERS:
            record.good[step] = None
        elif not worked and len(record.good) == MAX_ANSWERS:
            record.good.pop(step, None)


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
        can_leave = length > 0 and any(record.exits for record in memory.prompts.values())
        self._left_to_leave = STEPS_TO_LEAVE if can_leave else 0
        self._recent = ""
        """The last of what was shown, since a number may have been given a few questions ago."""

    def __call__(self, view: View) -> Step | None:
        if not self._left and not self._left_to_leave:
            return None
        prompt = self._words.prompt_of(view)
        self._recent = f"{self._recent}\n{view.text}"[-1000:]
        step, way = self._play_on(view, prompt) if self._left else self._leave(view, prompt)
        self._last[prompt] = step
        self.ways.append(way)
        self._words.note_step(step)
        return step

    def _exits_at(self, prompt: str) -> list[Step]:
        record = self._memory.prompts.get(prompt)
        return record.exits if record else []

    def _play_on(self, view: View, prompt: str) -> tuple[Step, str | None]:
        """An answer that is known to end the program is taken only if it comes up twice running."""
        self._left -= 1
        step, way = self._choose(view, prompt)
        return self._choose(view, prompt) if step in self._exits_at(prompt) else (step, way)

    def _leave(self, view: View, prompt: str) -> tuple[Step, str | None]:
        self._left_to_leave -= 1
        exits = self._exits_at(prompt)
        return (self._chance.choice(exits), None) if exits else self._choose(view, prompt)

    def _choose(self, view: View, prompt: str) -> tuple[Step, str | None]:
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
