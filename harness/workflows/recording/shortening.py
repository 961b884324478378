"""Makes a recording short, with `times` for a run of one key."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from harness.load.steps import MAX_TIMES
from harness.model.steps import Key, Scroll, Step, Text


def with_keys_merged(steps: Sequence[Step], last_ends_it: bool) -> list[Step]:
    """The steps, with each run of one key as one step. Repeats are sent just as single presses are.

    The key that ends the program stays apart, or no frame would show what the keys before it did.
    """
    if steps and last_ends_it:
        return [*with_keys_merged(steps[:-1], last_ends_it=False), steps[-1]]
    merged: list[Step] = []
    for step, run in itertools.groupby(steps):
        if isinstance(step, Key | Scroll | Text):
            count = len(list(run))
            merged += [replace(step, times=min(MAX_TIMES, count - done)) for done in range(0, count, MAX_TIMES)]
        else:
            merged += run
    return merged
