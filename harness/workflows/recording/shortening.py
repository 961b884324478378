"""Makes a recording short: one `type` step for a run of text, and `times` for a long run of one key."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from harness.load.steps import MAX_TIMES
from harness.model.steps import Key, Scroll, Step, Text, Type

MIN_REPEATS = 4
"""Fewer presses of a command than this keep a step each, and so a frame each."""
_ERASERS = (Key("backspace"), Key("delete"))


def with_keys_merged(steps: Sequence[Step], last_ends_it: bool) -> list[Step]:
    """The steps, with their runs joined. Each key still has a turn of its own, so the program gets the same input.

    The key that ends the program stays apart, or no frame would show what the keys before it did.
    """
    if steps and last_ends_it:
        return [*with_keys_merged(steps[:-1], last_ends_it=False), *_joined(steps[-1:])]
    runs = itertools.groupby(steps, lambda step: Type if isinstance(step, Type) else step)
    return [step for _, run in runs for step in _joined(list(run))]


def _joined(run: Sequence[Step]) -> Sequence[Step]:
    first, count = run[0], len(run)
    if isinstance(first, Type):
        text = "".join(step.value for step in run)
        return [Type(text) if len(text) > 1 else Text(text)]
    if isinstance(first, Scroll) or first in _ERASERS or (isinstance(first, Key | Text) and count >= MIN_REPEATS):
        return [replace(first, times=min(MAX_TIMES, count - done)) for done in range(0, count, MAX_TIMES)]
    return run
