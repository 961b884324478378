"""What the sessions so far have shown of a program's prompts, for the player of the next."""

from collections import Counter
from typing import NamedTuple

from harness.model.steps import Step
from harness.workflows.explore import answers, shapes
from harness.workflows.explore.features import END

MAX_ANSWERS = 40
MIN_OF_A_SHAPE = 4
"""There is always room for so many good answers of a shape, or numbers would crowd out a rare word."""
MAX_GIVEN = 100
MAX_PROMPTS = 400
MAX_USAGES = 40
MAX_LETTERS = 10
MAX_EXAMPLES = 12
CRASH_WEIGHT = 8
"""A crash counts as so many refusals of its answer's shape, since it costs the rest of the session."""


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
    shapes: Counter[str]
    shapes_worked: Counter[str]
    """How often an answer of each shape was tried, and how often it worked."""
    last_numbers: dict[Step, None]
    """Lines of numbers that have ended the program, in any way."""

    @property
    def exits(self) -> list[Step]:
        return [step for step, always in self.ends.items() if always]

    def has_room_for(self, shape: str) -> bool:
        return len(self.good) < MAX_ANSWERS or list(map(shapes.shape_of, self.good)).count(shape) < MIN_OF_A_SHAPE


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
        self.examples: dict[str, None] = {}
        """The first lists of numbers that it showed, such as "2,3" in its instructions."""

    def note_line(self, line: str) -> None:
        if len(self.letters) < MAX_LETTERS:
            self.letters |= dict.fromkeys(answers.LONE_LETTER.findall(line))
        if len(self.examples) < MAX_EXAMPLES:
            self.examples |= dict.fromkeys(answers.NUMBER_LIST.findall(line))
        for usage in answers.USAGE.finditer(line):
            if len(self.usages) < MAX_USAGES:
                self.usages[usage[0]] = None

    def learn(
        self, prompt: str, step: Step, way: str | None, following: str, worked: bool, broke: bool = False
    ) -> None:
        if prompt not in self.prompts and len(self.prompts) >= MAX_PROMPTS:
            return
        record = self.prompts.setdefault(
            prompt, PromptRecord({}, Counter(), Counter(), {}, {}, Counter(), Counter(), {})
        )
        shape = shapes.shape_of(step)
        record.shapes[shape] += CRASH_WEIGHT if broke else 1
        record.shapes_worked[shape] += worked
        if following == END and shapes.numbers_in(step) and len(record.last_numbers) < MAX_GIVEN:
            record.last_numbers[step] = None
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
        if worked and following != END and step not in record.good and record.has_room_for(shape):
            record.good[step] = None
        elif not worked and len(record.good) >= MAX_ANSWERS:
            record.good.pop(step, None)
