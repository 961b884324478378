"""The shape of a typed line, such as two numbers with a comma, and new lines in the shape of those that were taken."""

import random
import re
from collections.abc import Iterable, Sequence

from harness.model.steps import Line, Step

_NUMBERS = re.compile(r"-?\d{1,7}(?:[,./: ]\d{1,7}){0,5}", re.ASCII)
_NUMBER = re.compile(r"-?\d+")


def shape_of(step: Step) -> str:
    """A line of numbers has a 0 for each, as in "0,0". Other lines go by their length."""
    if not isinstance(step, Line):
        return "no line"
    if _NUMBERS.fullmatch(step.text):
        return re.sub(r"\d+", "0", step.text)
    return {0: "empty", 1: "character"}.get(len(step.text), "words")


def numbers_in(step: Step) -> list[int]:
    """Empty unless the step is a line of numbers alone."""
    if isinstance(step, Line) and _NUMBERS.fullmatch(step.text):
        return list(map(int, _NUMBER.findall(step.text)))
    return []


def _with_numbers(model: Step, numbers: Iterable[int]) -> Step:
    rest = iter(numbers)
    return Line(_NUMBER.sub(lambda _: str(next(rest)), model.text))


def among(model: Step, taken: Iterable[Step], daring: float, chance: random.Random) -> Step:
    """The model with other numbers, each about between two that were taken in its place.

    `daring` is how often a number is instead one at which a limit is likely.
    """
    shape = shape_of(model)
    numbers = []
    for column in zip(*(numbers_in(step) for step in (model, *taken) if shape_of(step) == shape), strict=True):
        low, high = sorted(chance.choices(column, k=2))
        if chance.random() < daring:
            numbers.append(chance.choice((0, 1, max(0, min(column) - 1), max(column) + 1)))
        else:
            numbers.append(chance.randint(low - 1 if low > 1 else low, high + 1))
    return _with_numbers(model, numbers)


def next_to(model: Step, chance: random.Random) -> Step:
    """The model with some numbers one more or less, as in a move to the next square."""
    return _with_numbers(model, (max(0, number + chance.choice((-1, 0, 1))) for number in numbers_in(model)))


def limits_of(taken: Iterable[Step]) -> list[range]:
    """For each place in a line of numbers, from the least to the most that was taken there."""
    rows = list(map(numbers_in, taken))
    columns = ([row[place] for row in rows if place < len(row)] for place in range(max(map(len, rows), default=0)))
    return [range(min(column), max(column) + 1) for column in columns]


def exceeds(step: Step, limits: Sequence[range]) -> bool:
    return any(number not in limit for number, limit in zip(numbers_in(step), limits, strict=False))
