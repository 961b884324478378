"""Joins the keys of a line that a person's pauses have parted, so that the line takes as long and is easy to read."""

from collections.abc import Iterator, Sequence

from harness.model.steps import Key, Line, Pause, Secret, Step, Type, ends_a_line
from harness.model.timing import KEYSTROKE_SECONDS

_ENTER = Key("enter")


def with_lines_whole(timed: Sequence[Step], untimed: Sequence[Step]) -> list[Step]:
    """The timed steps, with each line as the untimed ones have it. Its Enter comes at the same moment as before."""
    timed_lines, lines = list(_lines(timed)), list(_lines(untimed))
    if len(timed_lines) != len(lines):
        return list(timed)
    return [step for parted, whole in zip(timed_lines, lines, strict=True) for step in _joined(parted, whole)]


def _lines(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    """The steps up to each Enter, and then those that are left."""
    start = 0
    for end, step in enumerate(steps, 1):
        if ends_a_line(step):
            yield steps[start:end]
            start = end
    yield steps[start:]


def _joined(parted: Sequence[Step], whole: Sequence[Step]) -> Sequence[Step]:
    pauses = [float(step.value) for step in parted if isinstance(step, Pause)]
    match whole:
        case [Line() | Secret()] if len(pauses) > 1:
            return [Pause.lasting(sum(pauses)), *whole]
        case [Type(value=text), last] if last == _ENTER and len(pauses) > 2:
            typing = KEYSTROKE_SECONDS * (len(text) - 1)
            before = max(0.0, sum(pauses[:-1]) - typing)
            return [Pause.lasting(before), Type(text), Pause.lasting(max(0.0, sum(pauses) - before - typing)), last]
    return parted
