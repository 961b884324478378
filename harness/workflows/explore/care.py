"""Keeps a player from answers that would waste a step or end its session, so that it gets deep into a program."""

from collections.abc import Callable

from harness.model.steps import Line, Step
from harness.workflows.explore import shapes
from harness.workflows.explore.memory import Memory, PromptRecord

TRIES = 12
POOR = 0.25
"""A shape is avoided if it works less than this share as often as the prompt's best."""

Answer = tuple[Step, str | None]
"""With how it was made up. None for one that was remembered."""


class Care:
    """That of one session."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._limits: dict[str, list[range]] = {}

    def best_of(self, choose: Callable[[], Answer], prompt: str) -> Answer:
        """The first answer that is promising, or else the least bad of a few."""
        record = self._memory.prompts.get(prompt)
        if record is None:
            return choose()
        if prompt not in self._limits:
            self._limits[prompt] = _deadly_limits(record)
        # Until something works, each shape that has failed makes way for those that have been tried less.
        best = max((record.shapes_worked[shape] / (tried + 1) for shape, tried in record.shapes.items()), default=0)
        enough = POOR * (best or 1)
        rated = []
        for _ in range(TRIES):
            answer = choose()
            promise = self._promise(answer[0], record, self._limits[prompt])
            if promise >= enough:
                return answer
            rated.append((promise, answer))
        return max(rated, key=lambda one: one[0])[1]

    def _promise(self, step: Step, record: PromptRecord, limits: list[range]) -> float:
        """How likely the step is to move the program on."""
        if shapes.exceeds(step, limits):
            return 0
        if step in record.good or not isinstance(step, Line):
            return 1
        shape = shapes.shape_of(step)
        return (record.shapes_worked[shape] + 1) / (record.shapes[shape] + 1)


def _deadly_limits(record: PromptRecord) -> list[range]:
    """The numbers that have been taken, if one beyond them has ended the program though its shape was right."""
    limits, right = shapes.limits_of(record.good), set(map(shapes.shape_of, record.good))
    is_deadly = any(shapes.shape_of(step) in right and shapes.exceeds(step, limits) for step in record.last_numbers)
    return limits if is_deadly else []
